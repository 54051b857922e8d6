"""The model file format, and the models that phonoflu ships."""
