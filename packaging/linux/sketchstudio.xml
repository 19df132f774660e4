<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-sketchcase">
    <comment>SketchStudio case</comment>
    <sub-class-of type="application/zip"/>
    <icon name="sketchstudio"/>
    <glob pattern="*.sketchcase"/>
  </mime-type>
</mime-info>
