// Conveniences only: every form works without this file.

document.addEventListener("keydown", (event) => {
  const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (sends && event.target.matches("[data-enter-sends]")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

// A page that polls must not pass for a live one while the service is away.
document.addEventListener("htmx:afterRequest", (event) => {
  document.getElementById("offline").hidden = !(event.detail.xhr.status === 0 || event.detail.failed);
});

// Browsers give the clipboard only to a secure page, so the text is also selected, ready to copy by hand.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("button[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  button.textContent = await Promise.resolve()
    .then(() => navigator.clipboard.writeText(source.textContent))
    .then(() => "Copied", () => "Selected: now copy it");
});
