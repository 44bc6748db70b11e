// The methods of a generator object. The runtime does the work: it copies the frame back and jumps into it.
(function () {
  "use strict";
  return {
    next(value) { return $ResumeGenerator(this, value, undefined); },
    return(value) { return $ResumeGenerator(this, value, 1); },
    throw(exception) { return $ResumeGenerator(this, exception, 2); },
  };
})
