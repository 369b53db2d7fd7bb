// What a person can see and reach on the page. The tests load it before each page.
// Each act finds its target and uses it in one step, so that nothing can move or replace the target in between.

const usable = (element) => element.checkVisibility({ visibilityProperty: true }) && !element.closest("[inert]");
const all = (selector) => [...document.querySelectorAll(selector)];
const nextFrame = () => new Promise(requestAnimationFrame);
const first = (selector) => all(selector).find(usable);
const moved = () => new Promise((resolve) => addEventListener("hashchange", () => resolve(true), { once: true }));

window.person = {
  reads: (selector) =>
    all(selector)
      .filter((element) => element.checkVisibility())
      .map((element) => element.innerText)
      .join("\n"),

  finds(name) {
    const within = document.querySelector("dialog[open]") ? "dialog " : "";
    const controls = all(`${within}:is(a, button:enabled, summary, label)`).filter(usable);
    const nameOf = (control) => control.ariaLabel ?? control.innerText.trim().replace(/\s+/g, " ");
    return controls.findLast((c) => nameOf(c) === name) ?? controls.find((c) => nameOf(c).startsWith(name));
  },

  // The browser says what a finger in the control's middle would hit, so one that is covered or ignores taps is not pressed.
  presses(name) {
    const control = person.finds(name);
    if (!control) return false;
    control.scrollIntoView({ block: "center" });
    const { x, y, width, height } = control.getBoundingClientRect();
    const hit = document.elementFromPoint(x + width / 2, y + height / 2);
    if (!control.contains(hit)) return false;
    return person.does(() => {
      hit.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
      control.focus({ focusVisible: false });
      hit.dispatchEvent(new PointerEvent("click", { bubbles: true, cancelable: true }));
    });
  },

  // If the act changes the address, this waits until the page has followed.
  does(act) {
    const before = location.hash;
    act();
    return location.hash === before || moved();
  },

  goesBack(steps) {
    history.go(-steps);
    return moved();
  },

  hasInView(selector) {
    const { top, bottom } = all(selector).at(-1).getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
  },

  fills(selector, text) {
    const field = first(selector);
    field?.focus();
    field?.select();
    return field && document.execCommand("insertText", false, text);
  },

  chooses(selector, value) {
    const select = first(selector);
    if (![...(select?.options ?? [])].some((option) => option.value === value)) return false;
    return person.does(() => {
      select.value = value;
      for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
    });
  },

  // The content is in base64, or is a size.
  gives(how, selector, name, content) {
    const bytes = typeof content === "number" ? new Uint8Array(content) : Uint8Array.fromBase64(content);
    const data = new DataTransfer();
    data.items.add(new File([bytes], name));
    const Kind = how === "drop" ? DragEvent : ClipboardEvent;
    return first(selector)?.dispatchEvent(new Kind(how, { clipboardData: data, dataTransfer: data, bubbles: true }));
  },

  async faults() {
    await nextFrame();
    await nextFrame(); // by now the page has heard of a new size
    for (const animation of document.getAnimations()) animation.cancel(); // what fades in would fail for its contrast
    const { violations } = await axe.run({ preload: false });
    const tooWide = all("html, .shell, .scroller, .task-list").filter((box) => box.scrollWidth > box.clientWidth);
    return [
      ...violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
      ...tooWide.map((box) => `too wide: ${box.tagName} ${box.className}`),
    ];
  },
};
