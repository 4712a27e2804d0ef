// The button that copies the URL of the current view.
runWhenReady(() => {
  const MESSAGE_DURATION_MS = 2500;
  const status = findElement("#copy-status");
  let timeoutId = 0;

  findElement("#copy-link")?.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(location.href);
      status.textContent = "Link copied";
    } catch {
      // A page served over plain HTTP has no clipboard access.
      status.textContent = "Not copied: use the address bar";
    }
    clearTimeout(timeoutId);
    timeoutId = setTimeout(() => status.replaceChildren(), MESSAGE_DURATION_MS);
  });
});
