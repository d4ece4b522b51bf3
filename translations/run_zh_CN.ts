<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
<context>
    <name>hone::ExportDialog</name>
    <message>
        <source>Exporting</source>
        <translation>正在导出</translation>
    </message>
    <message>
        <source>The export failed</source>
        <translation>导出失败</translation>
    </message>
    <message>
        <source>Export Library</source>
        <translation>导出库</translation>
    </message>
    <message>
        <source>Writes a self-contained library and its C header. Its size, latency and needs appear here.</source>
        <translation>生成独立的库及其 C 头文件。它的大小、延迟和运行要求将显示在这里。</translation>
    </message>
    <message>
        <source>Copy the Command</source>
        <translation>复制命令</translation>
    </message>
    <message>
        <source>The same from the command line</source>
        <translation>等效的命令</translation>
    </message>
    <message>
        <source>Replace</source>
        <translation>替换</translation>
    </message>
    <message>
        <source>Export</source>
        <translation>导出</translation>
    </message>
    <message>
        <source>The prefix must be a C identifier: letters, digits and underscores, and no digit first.</source>
        <translation>前缀必须是 C 标识符：只含字母、数字和下划线，且不以数字开头。</translation>
    </message>
    <message>
        <source>Give the library a file name.</source>
        <translation>请为库指定文件名。</translation>
    </message>
    <message>
        <source>The library failed its check, and was not exported</source>
        <translation>库未通过检查，没有导出</translation>
    </message>
    <message>
        <source>Exported %1, with %2 of %3 kernels tuned</source>
        <translation>已导出 %1，%3 个内核中有 %2 个已调优</translation>
    </message>
</context>
<context>
    <name>hone::ExportForm</name>
    <message>
        <source>Library</source>
        <translation>库</translation>
    </message>
    <message>
        <source>Shared libraries (*.so)</source>
        <translation>共享库 (*.so)</translation>
    </message>
    <message>
        <source>Tuning run</source>
        <translation>调优运行</translation>
    </message>
    <message>
        <source>None yet</source>
        <translation>暂无</translation>
    </message>
    <message>
        <source>The best of all runs</source>
        <translation>所有运行中的最佳结果</translation>
    </message>
    <message>
        <source>trials: %1</source>
        <translation>试验：%1</translation>
    </message>
    <message>
        <source>Run %1</source>
        <translation>运行 %1</translation>
    </message>
    <message>
        <source>Exporting replaces %1.</source>
        <translation>导出将替换 %1。</translation>
    </message>
</context>
<context>
    <name>hone::ExportResults</name>
    <message>
        <source>Size</source>
        <translation>大小</translation>
    </message>
    <message>
        <source>Expected latency</source>
        <translation>预期延迟</translation>
    </message>
    <message>
        <source>Kernels tuned</source>
        <translation>已调优内核</translation>
    </message>
    <message>
        <source>CPU features</source>
        <translation>CPU 特性</translation>
    </message>
    <message>
        <source>System</source>
        <translation>系统</translation>
    </message>
    <message>
        <source>Files</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Exported. It agrees with the unoptimised graph</source>
        <translation>已导出，结果与未优化的计算图一致</translation>
    </message>
    <message>
        <source>Exported without a check</source>
        <translation>已导出，未经检查</translation>
    </message>
    <message>
        <source>This machine cannot run the target.</source>
        <translation>本机无法运行该目标。</translation>
    </message>
    <message>
        <source>%1 working memory</source>
        <translation>工作内存 %1</translation>
    </message>
    <message>
        <source>Here, threads: %1</source>
        <translation>本机，线程：%1</translation>
    </message>
    <message>
        <source>Not measured</source>
        <translation>未测量</translation>
    </message>
    <message>
        <source>Edited: %1</source>
        <translation>已编辑：%1</translation>
    </message>
    <message>
        <source>Only the architecture&apos;s base</source>
        <translation>仅需该架构的基础指令集</translation>
    </message>
    <message>
        <source>glibc %1 or later (%2)</source>
        <translation>glibc %1 或更高版本（%2）</translation>
    </message>
    <message>
        <source>The earlier %1 may have been edited, so it was kept as %2</source>
        <translation>原有的 %1 可能已被编辑，因此已保留为 %2</translation>
    </message>
    <message>
        <source>Not exported: it differs from the unoptimised graph</source>
        <translation>未导出：结果与未优化的计算图不一致</translation>
    </message>
    <message>
        <source>Predicted: %1</source>
        <translation>预测：%1</translation>
    </message>
    <message>
        <source>%1 working memory
%2 prepared weights</source>
        <translation>工作内存 %1
预处理权重 %2</translation>
    </message>
</context>
<context>
    <name>hone::JobDialog</name>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Stopping…</source>
        <translation>正在停止…</translation>
    </message>
    <message>
        <source>Available once the job that is timing code has ended.</source>
        <translation>正在计时的任务结束后即可使用。</translation>
    </message>
</context>
<context>
    <name>hone::LayersModel</name>
    <message>
        <source>Layer</source>
        <translation>层</translation>
    </message>
    <message>
        <source>SNR (dB)</source>
        <translation>信噪比（dB）</translation>
    </message>
    <message>
        <source>Float</source>
        <translation>浮点</translation>
    </message>
    <message>
        <source>Int8</source>
        <translation>Int8</translation>
    </message>
    <message>
        <source>Speed-up</source>
        <translation>加速比</translation>
    </message>
    <message>
        <source>Runs in</source>
        <translation>运行类型</translation>
    </message>
    <message>
        <source>%1, with inputs from %L2 to %L3</source>
        <translation>%1，输入范围为 %L2 至 %L3</translation>
    </message>
    <message>
        <source>Float: faster</source>
        <translation>浮点：更快</translation>
    </message>
    <message>
        <source>Float: more accurate</source>
        <translation>浮点：更准确</translation>
    </message>
    <message>
        <source>Float: your choice</source>
        <translation>浮点：由您指定</translation>
    </message>
</context>
<context>
    <name>hone::OutputsModel</name>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Shape</source>
        <translation>形状</translation>
    </message>
    <message>
        <source>Check</source>
        <translation>检查</translation>
    </message>
    <message>
        <source>First values</source>
        <translation>前几个值</translation>
    </message>
    <message>
        <source>Not compared</source>
        <translation>未比较</translation>
    </message>
    <message>
        <source>Agrees</source>
        <translation>一致</translation>
    </message>
    <message>
        <source>%1 differ</source>
        <translation>%1 个不一致</translation>
    </message>
    <message>
        <source>The largest error is %1.</source>
        <translation>最大误差为 %1。</translation>
    </message>
</context>
<context>
    <name>hone::PictureInput</name>
    <message>
        <source>%1 cannot be read as a picture: %2</source>
        <translation>无法将 %1 作为图片读取：%2</translation>
    </message>
</context>
<context>
    <name>hone::PrecisionCurve</name>
    <message>
        <source>Speed against error</source>
        <translation>速度与误差</translation>
    </message>
    <message>
        <source>Largest relative error on the samples</source>
        <translation>样本上的最大相对误差</translation>
    </message>
    <message>
        <source>Speed over float32</source>
        <translation>相对 float32 的速度</translation>
    </message>
    <message>
        <source>Your bound</source>
        <translation>您的上限</translation>
    </message>
</context>
<context>
    <name>hone::PrecisionDialog</name>
    <message>
        <source>Measuring each layer&apos;s error and time</source>
        <translation>正在测量各层的误差和耗时</translation>
    </message>
    <message>
        <source>Go Back to Float</source>
        <translation>恢复为浮点</translation>
    </message>
    <message>
        <source>Use This Build</source>
        <translation>使用此构建</translation>
    </message>
    <message>
        <source>Precision</source>
        <translation>精度</translation>
    </message>
    <message>
        <source>Measure</source>
        <translation>测量</translation>
    </message>
    <message>
        <source>A curve of speed against error appears here, with each layer&apos;s precision.</source>
        <translation>这里将显示速度与误差的曲线，以及各层的精度。</translation>
    </message>
    <message>
        <source>Calibrated Int8…</source>
        <translation>校准的 Int8…</translation>
    </message>
    <message>
        <source>Keeps tensors in 8 bits from layer to layer. It is often faster still, and has no bound.</source>
        <translation>张量在层与层之间保持 8 位。通常更快，但误差没有上限。</translation>
    </message>
    <message>
        <source>Add samples: .npz or .npy files of real inputs.</source>
        <translation>请添加样本：含真实输入的 .npz 或 .npy 文件。</translation>
    </message>
    <message>
        <source>Model Settings lowers the open model to %1.</source>
        <translation>“模型设置”已把当前模型降为 %1。</translation>
    </message>
    <message>
        <source>Layers of the open model that are lowered: %L1</source>
        <translation>当前模型中已降低精度的层：%L1</translation>
    </message>
    <message>
        <source>%L1 of %L2 layers are lowered.</source>
        <translation>%L2 层中有 %L1 层降低了精度。</translation>
    </message>
    <message>
        <source>These figures were measured with other settings. Measure again for the present ones.</source>
        <translation>这些数据是在其他设置下测得的。请按当前设置重新测量。</translation>
    </message>
    <message>
        <source>Measure again to learn the error and the time with your own choices.</source>
        <translation>重新测量，即可得知按您的选择时的误差和耗时。</translation>
    </message>
    <message>
        <source>The model takes %1, at %L2× its float32 speed, with an error of %L3.</source>
        <translation>模型耗时 %1，速度是 float32 的 %L2 倍，误差为 %L3。</translation>
    </message>
    <message>
        <source>Its top class is float32&apos;s on %L1% of the samples.</source>
        <translation>在 %L1% 的样本上，得分最高的类别与 float32 相同。</translation>
    </message>
    <message>
        <source>That is over your bound.</source>
        <translation>这超出了您的上限。</translation>
    </message>
    <message>
        <source>That leaves too little margin for other inputs.</source>
        <translation>这给其他输入留下的余量太小。</translation>
    </message>
    <message>
        <source>The samples are too few to trust: add some, up to %L1 or more.</source>
        <translation>样本太少，结果不可靠：请添加到至少 %L1 个。</translation>
    </message>
</context>
<context>
    <name>hone::PrecisionLayersModel</name>
    <message>
        <source>Layer</source>
        <translation>层</translation>
    </message>
    <message>
        <source>Runs in</source>
        <translation>运行类型</translation>
    </message>
    <message>
        <source>Effect on outputs</source>
        <translation>对输出的影响</translation>
    </message>
    <message>
        <source>Float</source>
        <translation>浮点</translation>
    </message>
    <message>
        <source>Chosen</source>
        <translation>所选</translation>
    </message>
    <message>
        <source>Speed-up</source>
        <translation>加速比</translation>
    </message>
    <message>
        <source>It leads to a decision, such as a length, that later layers follow.</source>
        <translation>它会得出长度之类的决定，后面的层依此计算。</translation>
    </message>
    <message>
        <source>Double-click to change it.</source>
        <translation>双击即可更改。</translation>
    </message>
</context>
<context>
    <name>hone::QuantizeDialog</name>
    <message>
        <source>Calibrating and timing</source>
        <translation>正在校准和计时</translation>
    </message>
    <message>
        <source>Go Back to Float</source>
        <translation>恢复为浮点</translation>
    </message>
    <message>
        <source>Use These Layers</source>
        <translation>使用这些层</translation>
    </message>
    <message>
        <source>Calibrate</source>
        <translation>校准</translation>
    </message>
    <message>
        <source>Each layer&apos;s signal-to-noise ratio, and its time against float, appear here.</source>
        <translation>各层的信噪比及其与浮点相比的耗时将显示在这里。</translation>
    </message>
    <message>
        <source>Layers of the open model that Hone has quantised: %L1</source>
        <translation>当前模型中已由 Hone 量化的层数：%L1</translation>
    </message>
    <message>
        <source>%L1 of %L2 layers are ticked to run in int8.</source>
        <translation>%L2 层中已勾选 %L1 层以 int8 运行。</translation>
    </message>
    <message>
        <source>Calibrate again to measure the whole model with these layers in float.</source>
        <translation>重新校准，以测量这些层保持浮点时的整个模型。</translation>
    </message>
    <message>
        <source>The outputs&apos; signal-to-noise ratio is %L1 dB.</source>
        <translation>输出的信噪比为 %L1 dB。</translation>
    </message>
    <message>
        <source>The model takes %1, and %2 in float.</source>
        <translation>模型耗时 %1，浮点时为 %2。</translation>
    </message>
    <message>
        <source>These figures were measured with other settings. Calibrate again for the present ones.</source>
        <translation>这些数据是在其他设置下测得的。请按当前设置重新校准。</translation>
    </message>
    <message>
        <source>Add a sample: an .npz or .npy file of real inputs.</source>
        <translation>请添加样本：含真实输入的 .npz 或 .npy 文件。</translation>
    </message>
    <message>
        <source>Calibrated Int8</source>
        <translation>校准的 Int8</translation>
    </message>
</context>
<context>
    <name>hone::RunDialog</name>
    <message>
        <source>Running the model</source>
        <translation>正在运行模型</translation>
    </message>
    <message>
        <source>Run Model</source>
        <translation>运行模型</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>The model is compiled as it would be exported. Its times, best classes and outputs appear here.</source>
        <translation>模型按导出时的方式编译。它的耗时、最可能的类别和输出将显示在这里。</translation>
    </message>
    <message>
        <source>The outputs differ from their reference</source>
        <translation>输出与参考值不一致</translation>
    </message>
    <message>
        <source>Save Outputs</source>
        <translation>保存输出</translation>
    </message>
    <message>
        <source>NumPy archives (*.npz)</source>
        <translation>NumPy 归档 (*.npz)</translation>
    </message>
    <message>
        <source>Saved the outputs</source>
        <translation>已保存输出</translation>
    </message>
</context>
<context>
    <name>hone::RunForm</name>
    <message>
        <source>Picture</source>
        <translation>图片</translation>
    </message>
    <message>
        <source>Pictures (%1)</source>
        <translation>图片 (%1)</translation>
    </message>
    <message>
        <source>Stretch to fit</source>
        <translation>拉伸至合适大小</translation>
    </message>
    <message>
        <source>The picture&apos;s shorter side is scaled to this, and its middle is cut out. 0 stretches it.</source>
        <translation>将图片的短边缩放到此大小，再裁出中间部分。0 表示直接拉伸。</translation>
    </message>
    <message>
        <source>Blue first (BGR)</source>
        <translation>蓝色在前（BGR）</translation>
    </message>
    <message>
        <source>Input</source>
        <translation>输入</translation>
    </message>
    <message>
        <source>File</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Size</source>
        <translation>大小</translation>
    </message>
    <message>
        <source>Mean</source>
        <translation>均值</translation>
    </message>
    <message>
        <source>Deviation</source>
        <translation>标准差</translation>
    </message>
    <message>
        <source>Scaled to each output</source>
        <translation>随各输出的量级而定</translation>
    </message>
    <message>
        <source>If empty, the relative tolerance times the output&apos;s root mean square.</source>
        <translation>留空时，取相对容差乘以输出的均方根。</translation>
    </message>
    <message>
        <source>Checks</source>
        <translation>检查</translation>
    </message>
    <message>
        <source>Relative tolerance</source>
        <translation>相对容差</translation>
    </message>
    <message>
        <source>Absolute tolerance</source>
        <translation>绝对容差</translation>
    </message>
    <message>
        <source>Red</source>
        <translation>红</translation>
    </message>
    <message>
        <source>Green</source>
        <translation>绿</translation>
    </message>
    <message>
        <source>Blue</source>
        <translation>蓝</translation>
    </message>
    <message>
        <source>%1, for pixel values from 0 to 1</source>
        <translation>%1，像素值范围为 0 到 1</translation>
    </message>
    <message>
        <source>Choose the file to run on.</source>
        <translation>请选择用作输入的文件。</translation>
    </message>
    <message>
        <source>Choose the file of expected outputs.</source>
        <translation>请选择预期输出的文件。</translation>
    </message>
    <message>
        <source>Expected outputs need the inputs that they came from, not random values.</source>
        <translation>预期输出需要产生它们的输入，不能使用随机值。</translation>
    </message>
    <message>
        <source>A tolerance must be a number, and not negative.</source>
        <translation>容差必须是非负数。</translation>
    </message>
    <message>
        <source>Suited to the model&apos;s types</source>
        <translation>依模型的数据类型而定</translation>
    </message>
    <message>
        <source>Add a sample: an .npz or .npy file of real inputs.</source>
        <translation>请添加样本：含真实输入的 .npz 或 .npy 文件。</translation>
    </message>
</context>
<context>
    <name>hone::RunResults</name>
    <message>
        <source>Tuned</source>
        <translation>已调优</translation>
    </message>
    <message>
        <source>Untuned</source>
        <translation>未调优</translation>
    </message>
    <message>
        <source>Speed-up</source>
        <translation>加速比</translation>
    </message>
    <message>
        <source>Save Outputs…</source>
        <translation>保存输出…</translation>
    </message>
    <message>
        <source>Agrees with the unoptimised graph</source>
        <translation>与未优化的计算图一致</translation>
    </message>
    <message>
        <source>Agrees with the expected outputs</source>
        <translation>与预期输出一致</translation>
    </message>
    <message>
        <source>Differs from the unoptimised graph</source>
        <translation>与未优化的计算图不一致</translation>
    </message>
    <message>
        <source>Differs from the expected outputs</source>
        <translation>与预期输出不一致</translation>
    </message>
    <message>
        <source>best %1</source>
        <translation>最快 %1</translation>
    </message>
    <message>
        <source>Runs: %1, threads: %2</source>
        <translation>次数：%1，线程：%2</translation>
    </message>
    <message>
        <source>Only default schedules</source>
        <translation>只有默认调度</translation>
    </message>
    <message>
        <source>Class %1</source>
        <translation>类别 %1</translation>
    </message>
    <message>
        <source>Class %1, score %2</source>
        <translation>类别 %1，得分 %2</translation>
    </message>
</context>
<context>
    <name>hone::Verdict</name>
    <message>
        <source>Show the Node</source>
        <translation>显示节点</translation>
    </message>
    <message>
        <source>The largest error is %1.</source>
        <translation>最大误差为 %1。</translation>
    </message>
    <message>
        <source>Node %1 (%2) differs in %3 of %4 elements. The worst is %5, and should be %6.</source>
        <translation>节点 %1（%2）的 %4 个元素中有 %3 个不一致。偏差最大的是 %5，应为 %6。</translation>
    </message>
    <message>
        <source>The graph as imported, before any pass, already disagrees. Check that the expected outputs come from this model and these inputs.</source>
        <translation>刚导入、尚未经过任何优化遍的计算图就已不一致。请确认预期输出来自此模型和这些输入。</translation>
    </message>
    <message>
        <source>The first pass that diverges is %1.</source>
        <translation>第一个出现偏差的优化遍是 %1。</translation>
    </message>
    <message>
        <source>Every pass agrees. The first kernel that diverges is %1, so its schedule or code is wrong.</source>
        <translation>所有优化遍都一致。第一个出现偏差的内核是 %1，因此它的调度或代码有误。</translation>
    </message>
    <message>
        <source>Every pass agrees, but the library&apos;s kernels are not this model&apos;s.</source>
        <translation>所有优化遍都一致，但库中的内核不属于此模型。</translation>
    </message>
    <message>
        <source>No pass or kernel diverges by itself. Their rounding errors together exceed the tolerance.</source>
        <translation>没有哪个优化遍或内核单独出现偏差，但累积的舍入误差超出了容差。</translation>
    </message>
    <message>
        <source>Each kernel agrees with its reference</source>
        <translation>每个内核都与其参考值一致</translation>
    </message>
    <message>
        <source>The model rounds, and an output is up to %1 from the unoptimised graph&apos;s.</source>
        <translation>模型含有舍入，输出与未优化的计算图最多相差 %1。</translation>
    </message>
</context>
</TS>
