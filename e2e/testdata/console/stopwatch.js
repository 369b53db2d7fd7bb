// Times the page by its frames: the gap between two is how long a tap or a scroll would have had to wait.

const scroller = () => document.querySelector(".scroller:not([inert])");

window.stopwatch = {
  start(finished) {
    const began = performance.now();
    const gaps = [];
    let last = began;
    let drawn = false;
    const frame = () => {
      const now = performance.now();
      gaps.push(now - last);
      last = now;
      if (!drawn) {
        drawn = finished(); // the next frame begins once this one is drawn
        return requestAnimationFrame(frame);
      }
      gaps.sort((a, b) => a - b);
      this.result = { total: now - began, longest: gaps.at(-1), p95: gaps[Math.floor(gaps.length * 0.95)] };
    };
    this.result = undefined;
    this.frames = 0;
    requestAnimationFrame(frame);
    return true;
  },

  // Looks only at the last text, so that measuring costs the page next to nothing.
  endsWith(className, text) {
    let last = document.getElementsByClassName(className)[0];
    while (last?.lastChild) last = last.lastChild;
    return last?.textContent.endsWith(text);
  },

  atEnd: () => scroller().scrollHeight - scroller().scrollTop - scroller().clientHeight < 2,

  // Jumps to the middle, then moves 100 pixels a frame for 200 frames.
  scrolled() {
    if (this.frames === 0) scroller().scrollTop = scroller().scrollHeight / 2;
    scroller().scrollTop += 100;
    return ++this.frames === 200;
  },
};
