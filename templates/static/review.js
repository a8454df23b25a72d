// Conveniences only: every form works without this file.

// The keys work only while the focus is in the verdict's form, so they cannot catch anyone unawares.
const keyed = document.querySelector("[data-keys]");
keyed?.focus({ preventScroll: true });
keyed?.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea")) return;
  const control = [...keyed.querySelectorAll("[aria-keyshortcuts]")].find(
    (one) => one.getAttribute("aria-keyshortcuts") === event.key.toLowerCase(),
  );
  if (control) {
    event.preventDefault();
    control.focus({ preventScroll: !control.matches("textarea") });
    control.click();
  } else if (event.key === "Enter" && event.target.matches("form, input")) {
    event.preventDefault();
    keyed.requestSubmit();
  }
});

for (const button of document.querySelectorAll("[data-ticks]")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    for (const box of document.getElementsByName(button.dataset.ticks)) box.checked = true;
  });
}
