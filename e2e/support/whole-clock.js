// Preloaded after bench/fleet/clock.js, so that `new Date()` jumps too, as libraries would see it on a real machine.
globalThis.Date = new Proxy(Date, {
  construct: (RealDate, parts, Kind) => Reflect.construct(RealDate, parts.length > 0 ? parts : [Date.now()], Kind),
});
