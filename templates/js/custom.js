// Empty by default. To add a script, override this file in the `site.templates` directory.
