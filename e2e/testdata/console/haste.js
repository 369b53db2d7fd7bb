// Cuts the page's wait for a silent stream short. Its patience with an answer stays, for a busy machine.

const wait = setTimeout;
window.setTimeout = (callback, milliseconds) => wait(callback, milliseconds === 40_000 ? 3000 : milliseconds);
