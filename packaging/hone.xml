<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <comment xml:lang="zh_CN">ONNX 模型</comment>
    <comment xml:lang="zh_TW">ONNX 模型</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="application/x-hone-project">
    <comment>Hone project</comment>
    <comment xml:lang="zh_CN">Hone 项目</comment>
    <comment xml:lang="zh_TW">Hone 專案</comment>
    <sub-class-of type="application/json"/>
    <icon name="hone"/>
    <glob pattern="*.hone"/>
  </mime-type>
  <mime-type type="text/x-hone-kernel">
    <comment>Hone kernel</comment>
    <comment xml:lang="zh_CN">Hone 内核</comment>
    <comment xml:lang="zh_TW">Hone 核心函式</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.hk"/>
  </mime-type>
</mime-info>
