"""Results as tables of text, plots and offline HTML pages."""
