// Injected only by `yamaa-docs serve`: reloads the page after a rebuild, or displays the errors.
{
  const { buildId, pageId } = document.currentScript.dataset;
  const banner = document.createElement("pre");
  banner.id = "preview-errors";
  banner.setAttribute("role", "alert");
  banner.style.cssText = `position: fixed; inset: auto 0 0; z-index: 99; max-height: 45vh; margin: 0;
    padding: 1rem 1.5rem; overflow: auto; background: #7d1a14; color: #fff; white-space: pre-wrap`;
  let eventSource = null;

  /** Load the page again from `url`, its path in the new build, which is null if it has none. */
  const reloadPage = (url) => {
    const currentUrl = location.pathname.replace(/\/$/, "/index.html");
    if (url && url !== currentUrl) location.replace(url + location.search + location.hash);
    else location.reload();
  };

  const handleMessage = ({ data }) => {
    const state = JSON.parse(data);
    if (state.build_id !== buildId) return reloadPage(state.url);
    const heading = "The specs have errors, so this page may be out of date.";
    banner.textContent = [heading, "", ...state.errors].join("\n");
    if (state.errors.length) document.body.append(banner);
    else banner.remove();
  };

  // A browser allows only six connections per server, so a hidden tab closes its connection.
  const updateConnection = () => {
    eventSource?.close();
    if (document.hidden) return;
    eventSource = new EventSource(`/.events?${pageId}`);
    eventSource.onmessage = handleMessage;
  };
  document.addEventListener("visibilitychange", updateConnection);
  updateConnection();
}
