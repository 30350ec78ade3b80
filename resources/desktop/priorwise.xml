<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-priorwise">
    <comment>Priorwise project</comment>
    <icon name="priorwise"/>
    <glob pattern="*.priorwise"/>
  </mime-type>
</mime-info>
