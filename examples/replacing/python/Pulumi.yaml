name: site
runtime: python
