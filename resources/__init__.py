"""Files that ship with SketchStudio, installed as `sketchstudio.resources`."""
