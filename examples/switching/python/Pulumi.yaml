name: web
runtime: python
