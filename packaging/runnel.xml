<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-runnel-workflow">
    <comment>Runnel workflow</comment>
    <sub-class-of type="application/json"/>
    <icon name="runnel"/>
    <glob pattern="*.flow.json" weight="60"/>
  </mime-type>
  <mime-type type="application/x-flowdrop-workflow">
    <comment>FlowDrop workflow</comment>
    <sub-class-of type="text/plain"/>
    <icon name="runnel"/>
    <glob pattern="flowdrop_workflow.flowdrop_workflow.*.yml" weight="60"/>
  </mime-type>
</mime-info>
