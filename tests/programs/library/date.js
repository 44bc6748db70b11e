// Date, whose local time is UTC.
const log = console.log;
const fails = (...actions) => log(actions.map(action => { try { action(); return "no error"; } catch (error) { return error.name; } }).join(" "));

const date = new Date(2024, 1, 29, 13, 5, 9, 7);
log(date, date.getTime(), date.getDay(), date.getUTCMonth(), date.getTimezoneOffset(), date.toJSON(), date - 1, date + "");
log(date.toUTCString(), date.toDateString(), date.toLocaleDateString());
log(date.setFullYear(2023), date, date.setMonth(14, 0), date, date.setMinutes(-1, 0), date, new Date(date).getTime() === +date);
log([-1, -62198755200000, 8.64e15, 8.64e15 + 1, 951782400000, 4107542400000].map(time => new Date(time)), Date.UTC(99), Date.UTC());
const texts = ["2024", "2024-03-01", "2024-03-01T10:20:30.4+01:30", "-000001-01-01T00:00Z", "March 1, 2024 1:05 PM", "3/1/2024", "2024-13-01", "soon"];
log(texts.map(text => new Date(text)), Date.parse(date.toString()), Date.parse(date.toUTCString()));
log(new Date(NaN).getDay(), new Date(NaN).toJSON(), typeof Date(), Date.now() > 1.7e12, performance.now() <= performance.now());
fails(() => new Date(NaN).toISOString(), () => date.getTime.call({}));

console.log(new Date(-1e14).toDateString(), ["2020-01-01T24:00:00.001Z", "2020-01-01T10:00:00.Z", "Jan 5 2020 12:30 PM EST"].map(Date.parse));
