// What the scripts of a view share: what each installs on the window, and the events that they send each other.

interface Window {
  cutawayPanes: ReturnType<typeof installPanes>;
  cutawaySelect: ReturnType<typeof installSelect>;
  cutawayWalk: () => void;
  cutawayFold: boolean;
  cutawayDominance: boolean;
  /** Sets up the pictures that are new on the page. */
  cutawayZoom: () => void;
  /** Likewise for steppers. */
  cutawayStep: () => void;
  cutawayStepper: () => void;
}

interface WindowEventMap {
  /** On a pane: these elements are about to be revealed, so none may stay inside a fold. */
  "cw-unfold": CustomEvent<Element[]>;
  /** On a pane, after that: the first of them must be legible. */
  "cw-approach": CustomEvent<Element[]>;
  /** In a picture: its size has changed. */
  "cw-reshape": CustomEvent<null>;
  /** On a stepper: it shows another step. */
  "cw-step": CustomEvent<null>;
  /** On the scope of a selection: other elements are lit. */
  "cw-light": CustomEvent<null>;
  /** On the scope of a selection: something has been pinned, or let go. */
  "cw-pin": CustomEvent<null>;
}
