"""Human evaluation (Tables 2 and 4): blind sheets for raters, and the scores that they give."""
