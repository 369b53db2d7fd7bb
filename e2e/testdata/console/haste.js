// Cuts the page's long waits short.

const wait = setTimeout;
window.setTimeout = (callback, milliseconds) => wait(callback, Math.min(milliseconds, 8000));
