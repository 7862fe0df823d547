// The page follows the system's theme, until the reader presses this button.
(() => {
  "use strict";
  const words = document.currentScript.dataset;
  const sheet = document.getElementById("dark-theme");
  const button = Object.assign(document.createElement("button"), { type: "button", className: "theme" });
  const isDark = () => matchMedia(sheet.media).matches;
  const label = () => (button.textContent = isDark() ? words.light : words.dark);
  button.addEventListener("click", () => {
    sheet.media = isDark() ? "not all" : "screen";
    label();
  });
  matchMedia(sheet.media).addEventListener("change", label);
  label();
  document.querySelector("main").prepend(button);
})();
