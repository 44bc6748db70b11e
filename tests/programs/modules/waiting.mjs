// A top-level `await` holds up only the modules that need it. `import()` loads each file once, failures included.
import "./parts/needs_slow.mjs";
import "./parts/quick.mjs";

const [first, second] = await Promise.all([import("./parts/slow.mjs"), import(`./parts/${"slow"}.mjs`)]);
console.log(first === second, first);
const failure = path => import(path).catch(error => error);
console.log(await failure("./parts/failing.mjs") === await failure("./parts/failing.mjs"));
for (const name of ["failing.mjs", "unlinkable.mjs", "absent.mjs", "data.json"]) console.log((await failure(`./parts/${name}`)).name);
console.log((await import("./parts/data.json", { with: { type: "json" } })).default.sizes);
