"""The default templates, style sheets and scripts. `site.templates` can override any file."""
