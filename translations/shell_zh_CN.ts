<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
<context>
    <name>Help</name>
    <message>
        <source>Command</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>Keys</source>
        <translation>按键</translation>
    </message>
    <message>
        <source>Keyboard Shortcuts</source>
        <translation>键盘快捷键</translation>
    </message>
    <message>
        <source>About Hone</source>
        <translation>关于 Hone</translation>
    </message>
    <message>
        <source>Compiles ONNX models to self-contained, tuned libraries.
Free software under the GNU GPL, version 3 or later.</source>
        <translation>将 ONNX 模型编译为经过调优的独立库。
本程序是自由软件，遵循 GNU GPL 第 3 版或更新版本。</translation>
    </message>
    <message>
        <source>The Chinese translations were made by a language model, and no native speaker has reviewed them. The compiler&apos;s own messages are in English.</source>
        <translation>中文翻译由语言模型生成，未经母语者审校。编译器自身的消息仍为英文。</translation>
    </message>
</context>
<context>
    <name>Units</name>
    <message>
        <source>%1 s</source>
        <translation>%1 s</translation>
    </message>
    <message>
        <source>%1 ms</source>
        <translation>%1 ms</translation>
    </message>
    <message>
        <source>%1 µs</source>
        <translation>%1 µs</translation>
    </message>
    <message>
        <source>%1 G</source>
        <translation>%1 G</translation>
    </message>
    <message>
        <source>%1 M</source>
        <translation>%1 M</translation>
    </message>
    <message>
        <source>%1 k</source>
        <translation>%1 k</translation>
    </message>
    <message>
        <source>scalar</source>
        <translation>标量</translation>
    </message>
</context>
<context>
    <name>hone::Banner</name>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>%1. This is a fault in Hone; please report it.</source>
        <translation>%1。这是 Hone 自身的故障，请向我们报告。</translation>
    </message>
</context>
<context>
    <name>hone::DiffView</name>
    <message>
        <source>Before</source>
        <translation>之前</translation>
    </message>
    <message>
        <source>After</source>
        <translation>之后</translation>
    </message>
</context>
<context>
    <name>hone::Dock</name>
    <message>
        <source>Close Panel</source>
        <translation>关闭面板</translation>
    </message>
</context>
<context>
    <name>hone::Document</name>
    <message>
        <source>Opening</source>
        <translation>正在打开</translation>
    </message>
    <message>
        <source>Measuring kernels</source>
        <translation>正在测量内核</translation>
    </message>
    <message>
        <source>Could not measure the kernels</source>
        <translation>无法测量内核</translation>
    </message>
    <message>
        <source>Could not change the target</source>
        <translation>无法更改目标</translation>
    </message>
    <message>
        <source>Opened %1. Distinct kernels: %2</source>
        <translation>已打开 %1。不同的内核：%2</translation>
    </message>
</context>
<context>
    <name>hone::FileField</name>
    <message>
        <source>Browse…</source>
        <translation>浏览…</translation>
    </message>
    <message>
        <source>All files (*)</source>
        <translation>所有文件 (*)</translation>
    </message>
    <message>
        <source>Use</source>
        <translation>使用</translation>
    </message>
</context>
<context>
    <name>hone::FileList</name>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Add…</source>
        <translation>添加…</translation>
    </message>
    <message>
        <source>All files (*)</source>
        <translation>所有文件 (*)</translation>
    </message>
</context>
<context>
    <name>hone::Files</name>
    <message>
        <source>Saving</source>
        <translation>正在保存</translation>
    </message>
    <message>
        <source>Could not save the project</source>
        <translation>无法保存项目</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Could not open %1</source>
        <translation>无法打开 %1</translation>
    </message>
    <message>
        <source>Save Project</source>
        <translation>保存项目</translation>
    </message>
    <message>
        <source>Hone projects (*.hone)</source>
        <translation>Hone 项目 (*.hone)</translation>
    </message>
    <message>
        <source>Saved %1</source>
        <translation>已保存 %1</translation>
    </message>
    <message>
        <source>Save the changes to %1?</source>
        <translation>要保存对 %1 的更改吗？</translation>
    </message>
    <message>
        <source>Hone needs to know more about this model&apos;s shapes, so check these.</source>
        <translation>Hone 需要此模型形状的更多信息，请核对以下各项。</translation>
    </message>
    <message>
        <source>Models and projects (*.onnx *.cfg *.hk *.hone);;All files (*)</source>
        <translation>模型和项目 (*.onnx *.cfg *.hk *.hone);;所有文件 (*)</translation>
    </message>
    <message>
        <source>Changes that were never saved have been restored</source>
        <translation>已恢复未保存的更改</translation>
    </message>
    <message>
        <source>Save the project to keep them, or close it and discard them.</source>
        <translation>保存项目可保留这些更改，也可以关闭项目并放弃它们。</translation>
    </message>
    <message>
        <source>This project had unsaved changes, and its file has changed since</source>
        <translation>此项目有未保存的更改，而其文件此后已被修改</translation>
    </message>
    <message>
        <source>The file&apos;s settings are in use. Any other drafts and schedules of yours are in Kernels &gt; Set-Aside Schedules.</source>
        <translation>已采用文件中的设置。您的其他草稿和调度可在“内核 &gt; 搁置的调度”中找到。</translation>
    </message>
    <message>
        <source>%1 already exists. Replace it?</source>
        <translation>%1 已存在。要替换吗？</translation>
    </message>
    <message>
        <source>Replace</source>
        <translation>替换</translation>
    </message>
    <message>
        <source>This job has not ended. Stop it, and lose its result?</source>
        <translation>此任务尚未结束。要停止它并放弃其结果吗？</translation>
    </message>
    <message>
        <source>Stop It</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Save your draft schedules for %1 in a project?</source>
        <translation>要将 %1 的调度草稿保存到项目中吗？</translation>
    </message>
    <message>
        <source>Another window or program has changed %1. Replace it, and lose those changes?</source>
        <translation>另一个窗口或程序更改了 %1。要替换它并放弃那些更改吗？</translation>
    </message>
</context>
<context>
    <name>hone::Job</name>
    <message>
        <source>There is not enough memory.</source>
        <translation>内存不足。</translation>
    </message>
</context>
<context>
    <name>hone::JobIndicator</name>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Stopping…</source>
        <translation>正在停止…</translation>
    </message>
</context>
<context>
    <name>hone::LogView</name>
    <message>
        <source>Log</source>
        <translation>日志</translation>
    </message>
    <message>
        <source>Clear</source>
        <translation>清空</translation>
    </message>
</context>
<context>
    <name>hone::MainWindow</name>
    <message>
        <source>&amp;Graph</source>
        <translation>计算图(&amp;G)</translation>
    </message>
    <message>
        <source>&amp;Kernels</source>
        <translation>内核(&amp;K)</translation>
    </message>
    <message>
        <source>&amp;Tuning</source>
        <translation>调优(&amp;T)</translation>
    </message>
    <message>
        <source>Pro&amp;blems</source>
        <translation>问题(&amp;B)</translation>
    </message>
    <message>
        <source>L&amp;og</source>
        <translation>日志(&amp;O)</translation>
    </message>
    <message>
        <source>%1 has changed on disk</source>
        <translation>磁盘上的 %1 已更改</translation>
    </message>
    <message>
        <source>Reloading keeps the tuning records, and stops any running job.</source>
        <translation>重新加载会保留调优记录，并停止正在进行的任务。</translation>
    </message>
    <message>
        <source>&amp;Open…</source>
        <translation>打开(&amp;O)…</translation>
    </message>
    <message>
        <source>&amp;Reload</source>
        <translation>重新加载(&amp;R)</translation>
    </message>
    <message>
        <source>&amp;Close</source>
        <translation>关闭(&amp;C)</translation>
    </message>
    <message>
        <source>&amp;Save Project</source>
        <translation>保存项目(&amp;S)</translation>
    </message>
    <message>
        <source>Save Project &amp;As…</source>
        <translation>项目另存为(&amp;A)…</translation>
    </message>
    <message>
        <source>Model Se&amp;ttings…</source>
        <translation>模型设置(&amp;T)…</translation>
    </message>
    <message>
        <source>Change Settings…</source>
        <translation>更改设置…</translation>
    </message>
    <message>
        <source>&amp;Run Model…</source>
        <translation>运行模型(&amp;R)…</translation>
    </message>
    <message>
        <source>&amp;Measure Kernel Times</source>
        <translation>测量内核耗时(&amp;M)</translation>
    </message>
    <message>
        <source>&amp;Export Library…</source>
        <translation>导出库(&amp;E)…</translation>
    </message>
    <message>
        <source>&amp;File</source>
        <translation>文件(&amp;F)</translation>
    </message>
    <message>
        <source>Open Rece&amp;nt</source>
        <translation>最近打开(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Quit</source>
        <translation>退出(&amp;Q)</translation>
    </message>
    <message>
        <source>Clear List</source>
        <translation>清空列表</translation>
    </message>
    <message>
        <source>&amp;View</source>
        <translation>视图(&amp;V)</translation>
    </message>
    <message>
        <source>&amp;Panels</source>
        <translation>面板(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Next Panel</source>
        <translation>下一个面板(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Reset Layout</source>
        <translation>重置布局(&amp;R)</translation>
    </message>
    <message>
        <source>T&amp;heme</source>
        <translation>主题(&amp;H)</translation>
    </message>
    <message>
        <source>&amp;Light</source>
        <translation>浅色(&amp;L)</translation>
    </message>
    <message>
        <source>&amp;Dark</source>
        <translation>深色(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;Language</source>
        <translation>语言 / &amp;Language</translation>
    </message>
    <message>
        <source>As the System</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>The language changes the next time Hone starts</source>
        <translation>语言将在 Hone 下次启动时更改</translation>
    </message>
    <message>
        <source>&amp;Run</source>
        <translation>运行(&amp;R)</translation>
    </message>
    <message>
        <source>Stop &amp;All Jobs</source>
        <translation>停止所有任务(&amp;A)</translation>
    </message>
    <message>
        <source>&amp;Help</source>
        <translation>帮助(&amp;H)</translation>
    </message>
    <message>
        <source>&amp;Keyboard Shortcuts</source>
        <translation>键盘快捷键(&amp;K)</translation>
    </message>
    <message>
        <source>&amp;About Hone</source>
        <translation>关于 Hone(&amp;A)</translation>
    </message>
    <message>
        <source>&amp;Precision…</source>
        <translation>精度(&amp;P)…</translation>
    </message>
</context>
<context>
    <name>hone::ProblemsModel</name>
    <message>
        <source>Kind</source>
        <translation>类型</translation>
    </message>
    <message>
        <source>Problem</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>Node</source>
        <translation>节点</translation>
    </message>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
    <message>
        <source>Error</source>
        <translation>错误</translation>
    </message>
    <message>
        <source>Warning</source>
        <translation>警告</translation>
    </message>
    <message>
        <source>No problems.</source>
        <translation>没有问题。</translation>
    </message>
    <message>
        <source>Problems</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>Copy All</source>
        <translation>全部复制</translation>
    </message>
    <message>
        <source>Clear</source>
        <translation>清空</translation>
    </message>
</context>
<context>
    <name>hone::ScheduleChoices</name>
    <message>
        <source>Could not choose the schedules</source>
        <translation>无法选择调度</translation>
    </message>
    <message>
        <source>An edited schedule is not used</source>
        <translation>有一个编辑过的调度未被使用</translation>
    </message>
    <message>
        <source>Could not use the tuning records</source>
        <translation>无法使用调优记录</translation>
    </message>
    <message>
        <source>The model runs in float</source>
        <translation>模型以浮点运行</translation>
    </message>
    <message>
        <source>It was calibrated with other weights. Quantise it again.</source>
        <translation>校准时使用的是其他权重，请重新量化。</translation>
    </message>
    <message>
        <source>A draft has no kernel</source>
        <translation>有草稿没有对应的内核</translation>
    </message>
    <message>
        <source>The model has no kernel named %1. Kernels &gt; Set-Aside Schedules has the text.</source>
        <translation>模型中没有名为 %1 的内核。草稿内容见“内核 &gt; 搁置的调度”。</translation>
    </message>
    <message>
        <source>The size limit cannot be met</source>
        <translation>无法满足大小上限</translation>
    </message>
    <message>
        <source>A graph choice is not used</source>
        <translation>有一项图选择未被使用</translation>
    </message>
</context>
<context>
    <name>hone::SettingsDialog</name>
    <message>
        <source>Settings for %1</source>
        <translation>%1 的设置</translation>
    </message>
    <message>
        <source>Every core (%L1)</source>
        <translation>所有核心（%L1）</translation>
    </message>
    <message>
        <source>Machine</source>
        <translation>机器</translation>
    </message>
    <message>
        <source>&amp;Target</source>
        <translation>目标(&amp;T)</translation>
    </message>
    <message>
        <source>T&amp;hreads</source>
        <translation>线程(&amp;H)</translation>
    </message>
    <message>
        <source>&amp;Outputs</source>
        <translation>输出(&amp;O)</translation>
    </message>
    <message>
        <source>&amp;Weights</source>
        <translation>权重(&amp;W)</translation>
    </message>
    <message>
        <source>Looking for the device…</source>
        <translation>正在查找设备…</translation>
    </message>
    <message>
        <source>This machine has %1.</source>
        <translation>本机装有 %1。</translation>
    </message>
    <message>
        <source>You can export for it, but not run or tune here: %1</source>
        <translation>可以为它导出，但无法在本机运行或调优：%1</translation>
    </message>
    <message>
        <source>Hone&apos;s CUDA back end has not yet run on hardware.</source>
        <translation>Hone 的 CUDA 后端尚未在真实硬件上运行过。</translation>
    </message>
    <message>
        <source>&amp;Batch norm</source>
        <translation>批归一化(&amp;B)</translation>
    </message>
    <message>
        <source>&amp;Samples</source>
        <translation>样本(&amp;S)</translation>
    </message>
    <message>
        <source>Inner i&amp;nputs</source>
        <translation>内部输入(&amp;N)</translation>
    </message>
</context>
<context>
    <name>hone::ShapeRows</name>
    <message>
        <source>Typical shapes</source>
        <translation>典型形状</translation>
    </message>
    <message>
        <source>The library takes any size of an open dimension, and is planned for these.</source>
        <translation>库接受未定维度的任意大小，并按这些形状规划。</translation>
    </message>
    <message>
        <source>%1, guessed</source>
        <translation>%1，推测值</translation>
    </message>
    <message>
        <source>%1, from the first sample</source>
        <translation>%1，取自第一个样本</translation>
    </message>
    <message>
        <source>Dimensions</source>
        <translation>维度</translation>
    </message>
    <message>
        <source>The library is planned for these sizes, and takes any other unless you fix one.</source>
        <translation>库按这些大小规划；未固定的维度也接受其他大小。</translation>
    </message>
    <message>
        <source>Fixed</source>
        <translation>固定</translation>
    </message>
    <message>
        <source>Input shapes</source>
        <translation>输入形状</translation>
    </message>
    <message>
        <source>Write sizes as 1 × 3 × 224 × 224, with ? to leave one open. An empty field keeps the file&apos;s shape.</source>
        <translation>尺寸写作 1 × 3 × 224 × 224，用 ? 表示不固定。留空则沿用文件中的形状。</translation>
    </message>
    <message>
        <source>Show All %L1 Inputs</source>
        <translation>显示全部 %L1 个输入</translation>
    </message>
    <message>
        <source>%1: &quot;%2&quot; is not a size.</source>
        <translation>%1：“%2”不是有效的大小。</translation>
    </message>
    <message>
        <source>%1: &quot;%2&quot; is not a shape.</source>
        <translation>%1：“%2”不是有效的形状。</translation>
    </message>
</context>
<context>
    <name>hone::StartPage</name>
    <message>
        <source>Step through a model&apos;s passes, tune its kernels, and export a fast library.</source>
        <translation>逐步查看模型的优化遍，调优其内核，并导出高速的库。</translation>
    </message>
    <message>
        <source>Samples</source>
        <translation>示例</translation>
    </message>
    <message>
        <source>Recent</source>
        <translation>最近打开</translation>
    </message>
    <message>
        <source>Small image classifier</source>
        <translation>小型图像分类器</translation>
    </message>
    <message>
        <source>A network with work for every graph pass</source>
        <translation>每个优化遍都能派上用场的网络</translation>
    </message>
    <message>
        <source>Matrix product</source>
        <translation>矩阵乘法</translation>
    </message>
    <message>
        <source>One kernel, for trying schedules of your own</source>
        <translation>单个内核，适合尝试自己编写的调度</translation>
    </message>
    <message>
        <source>3×3 convolution</source>
        <translation>3×3 卷积</translation>
    </message>
    <message>
        <source>One kernel, for comparing cost models</source>
        <translation>单个内核，适合比较代价模型</translation>
    </message>
    <message>
        <source>Models and projects that you open will be listed here.</source>
        <translation>打开过的模型和项目将列在这里。</translation>
    </message>
    <message>
        <source>or drop an .onnx, .cfg, .hk or .hone file on this window</source>
        <translation>或将 .onnx、.cfg、.hk 或 .hone 文件拖放到此窗口</translation>
    </message>
    <message>
        <source>Box blur</source>
        <translation>方框模糊</translation>
    </message>
    <message>
        <source>One of ten loop programs, for comparing searches</source>
        <translation>十个循环程序之一，用于比较各种搜索</translation>
    </message>
</context>
<context>
    <name>hone::StatusBar</name>
    <message>
        <source>Kernels tuned: %L1 of %L2</source>
        <translation>已调优内核：%L1 / %L2</translation>
    </message>
    <message>
        <source>FLOPs: %1</source>
        <translation>浮点运算量：%1</translation>
    </message>
    <message>
        <source>Target: %1</source>
        <translation>目标：%1</translation>
    </message>
    <message>
        <source>Threads: %L1</source>
        <translation>线程：%L1</translation>
    </message>
    <message>
        <source>Passes off: %L1</source>
        <translation>已关闭的优化遍：%L1</translation>
    </message>
    <message>
        <source>Edited schedules: %L1</source>
        <translation>编辑过的调度：%L1</translation>
    </message>
    <message>
        <source>Problems: %L1</source>
        <translation>问题：%L1</translation>
    </message>
    <message>
        <source>Batch norm: YOLOv4 fork</source>
        <translation>批归一化：YOLOv4 分支</translation>
    </message>
    <message>
        <source>Batch norm: original Darknet</source>
        <translation>批归一化：原版 Darknet</translation>
    </message>
    <message>
        <source>Planned for %1 (given)</source>
        <translation>按 %1 规划（指定）</translation>
    </message>
    <message>
        <source>Planned for %1 (guessed)</source>
        <translation>按 %1 规划（推测）</translation>
    </message>
    <message>
        <source>Planned for %1 (partly guessed)</source>
        <translation>按 %1 规划（部分为推测）</translation>
    </message>
    <message>
        <source>%1, and %2 more</source>
        <translation>%1，另有 %2 组</translation>
    </message>
</context>
<context>
    <name>main</name>
    <message>
        <source>Inspect, tune and export an ONNX model.</source>
        <translation>查看、调优并导出 ONNX 模型。</translation>
    </message>
    <message>
        <source>An .onnx model, a Darknet .cfg, an .hk kernel or a .hone project.</source>
        <translation>.onnx 模型、Darknet .cfg、.hk 内核或 .hone 项目。</translation>
    </message>
</context>
</TS>
