// The light or dark theme: the system preference, unless the user has selected one.
{
  if (readStorage("theme")) html.dataset.theme = readStorage("theme");

  runWhenReady(() => {
    findElement("#switch-theme")?.addEventListener("click", () => {
      const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      html.dataset.theme = (html.dataset.theme ?? systemTheme) === "dark" ? "light" : "dark";
      writeStorage("theme", html.dataset.theme);
    });
  });
}
