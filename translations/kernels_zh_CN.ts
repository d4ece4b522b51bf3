<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
<context>
    <name>TaskTableModel</name>
    <message>
        <source>Kernel</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Uses</source>
        <translation>次数</translation>
    </message>
    <message>
        <source>FLOPs</source>
        <translation>FLOPs</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>耗时</translation>
    </message>
    <message>
        <source>Share</source>
        <translation>占比</translation>
    </message>
    <message>
        <source>GFLOPS</source>
        <translation>GFLOPS</translation>
    </message>
    <message>
        <source>Of peak</source>
        <translation>峰值比</translation>
    </message>
    <message>
        <source>Schedule</source>
        <translation>调度</translation>
    </message>
    <message>
        <source>%1
First used by %2</source>
        <translation>%1
首次用于 %2</translation>
    </message>
    <message>
        <source>Floating-point operations in one use</source>
        <translation>单次调用的浮点运算次数</translation>
    </message>
    <message>
        <source>Not measured yet</source>
        <translation>尚未测量</translation>
    </message>
    <message>
        <source>%L1%</source>
        <translation>%L1%</translation>
    </message>
    <message>
        <source>Of all its uses in one run of the model</source>
        <translation>模型运行一次时，其所有调用的合计</translation>
    </message>
    <message>
        <source>Of the time in all kernels</source>
        <translation>占所有内核耗时的比例</translation>
    </message>
    <message>
        <source>Of this machine&apos;s measured %L1 GFLOPS.
Operations count as written, so a Winograd schedule can pass 100%.</source>
        <translation>相对于本机实测的 %L1 GFLOPS。
运算次数按原式计算，因此 Winograd 调度可能超过 100%。</translation>
    </message>
    <message>
        <source>Kept</source>
        <translation>已保留</translation>
    </message>
    <message>
        <source>Your own schedule</source>
        <translation>您自己的调度</translation>
    </message>
    <message>
        <source>Default</source>
        <translation>默认</translation>
    </message>
    <message>
        <source>Tuned</source>
        <translation>已调优</translation>
    </message>
    <message>
        <source>Nothing beat the default schedule</source>
        <translation>没有比默认调度更快的结果</translation>
    </message>
    <message>
        <source>Run %1: %L2× the default&apos;s speed</source>
        <translation>运行 %1：速度为默认调度的 %L2 倍</translation>
    </message>
    <message>
        <source>Predicted</source>
        <translation>预测</translation>
    </message>
    <message>
        <source>Run %1: the cost model&apos;s choice, never measured</source>
        <translation>运行 %1：代价模型的选择，未经测量</translation>
    </message>
    <message>
        <source>Default won</source>
        <translation>默认胜出</translation>
    </message>
</context>
<context>
    <name>hone::FindBar</name>
    <message>
        <source>&amp;Find in Code…</source>
        <translation>在代码中查找(&amp;F)…</translation>
    </message>
    <message>
        <source>Next Match</source>
        <translation>下一个匹配项</translation>
    </message>
    <message>
        <source>Previous Match</source>
        <translation>上一个匹配项</translation>
    </message>
    <message>
        <source>Find in all five listings</source>
        <translation>在全部五份代码中查找</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>No match</source>
        <translation>没有匹配项</translation>
    </message>
    <message>
        <source>Matching lines: %1</source>
        <translation>匹配的行：%1</translation>
    </message>
</context>
<context>
    <name>hone::KernelOverview</name>
    <message>
        <source>&amp;Measure Kernels</source>
        <translation>测量内核(&amp;M)</translation>
    </message>
    <message>
        <source>&amp;Previous Kernel</source>
        <translation>上一个内核(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Next Kernel</source>
        <translation>下一个内核(&amp;N)</translation>
    </message>
    <message>
        <source>This model has no kernels.</source>
        <translation>此模型没有内核。</translation>
    </message>
    <message>
        <source>The passes are still running…</source>
        <translation>优化遍仍在运行…</translation>
    </message>
    <message>
        <source>No kernel does any arithmetic.</source>
        <translation>没有内核执行算术运算。</translation>
    </message>
    <message>
        <source>Measure the kernels (%1) to place them under this machine&apos;s peaks.</source>
        <translation>测量内核（%1）后，即可将其与本机峰值对照。</translation>
    </message>
    <message>
        <source>Kernels (%1 in all)</source>
        <translation>内核（共 %1）</translation>
    </message>
    <message>
        <source>Kernels</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>Measure</source>
        <translation>测量</translation>
    </message>
</context>
<context>
    <name>hone::KernelTimes</name>
    <message>
        <source>Measuring the machine&apos;s peaks</source>
        <translation>正在测量本机峰值</translation>
    </message>
    <message>
        <source>Could not measure the machine&apos;s peaks</source>
        <translation>无法测量本机峰值</translation>
    </message>
</context>
<context>
    <name>hone::KernelsWorkspace</name>
    <message>
        <source>Kernels</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>Schedule</source>
        <translation>调度</translation>
    </message>
    <message>
        <source>Tensor expression</source>
        <translation>张量表达式</translation>
    </message>
    <message>
        <source>Loop IR</source>
        <translation>循环 IR</translation>
    </message>
    <message>
        <source>LLVM IR</source>
        <translation>LLVM IR</translation>
    </message>
    <message>
        <source>Assembly</source>
        <translation>汇编</translation>
    </message>
    <message>
        <source>Roofline</source>
        <translation>Roofline</translation>
    </message>
    <message>
        <source>Memory plan</source>
        <translation>内存规划</translation>
    </message>
    <message>
        <source>Enlarge or Restore</source>
        <translation>放大或还原</translation>
    </message>
    <message>
        <source>&amp;Compare Schedules…</source>
        <translation>比较调度(&amp;C)…</translation>
    </message>
    <message>
        <source>Show in the &amp;Graph</source>
        <translation>在计算图中显示(&amp;G)</translation>
    </message>
    <message>
        <source>En&amp;large the Panel</source>
        <translation>放大面板(&amp;L)</translation>
    </message>
    <message>
        <source>The schedule has an error.</source>
        <translation>调度有错误。</translation>
    </message>
    <message>
        <source>This kernel could not be compiled.</source>
        <translation>无法编译此内核。</translation>
    </message>
    <message>
        <source>Could not compile the kernel</source>
        <translation>无法编译内核</translation>
    </message>
    <message>
        <source>Compiling…</source>
        <translation>正在编译…</translation>
    </message>
    <message>
        <source>OpenCL C does not pass through LLVM.</source>
        <translation>OpenCL C 不经过 LLVM。</translation>
    </message>
    <message>
        <source>PTX</source>
        <translation>PTX</translation>
    </message>
    <message>
        <source>OpenCL C</source>
        <translation>OpenCL C</translation>
    </message>
</context>
<context>
    <name>hone::LoopPanel</name>
    <message>
        <source>Previous &amp;Step</source>
        <translation>上一步(&amp;S)</translation>
    </message>
    <message>
        <source>Next St&amp;ep</source>
        <translation>下一步(&amp;E)</translation>
    </message>
    <message>
        <source>Show the Step as a &amp;Diff</source>
        <translation>以差异显示此步骤(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;Hide Steps That Changed Nothing</source>
        <translation>隐藏没有变化的步骤(&amp;H)</translation>
    </message>
    <message>
        <source>Schedule step or loop pass</source>
        <translation>调度步骤或循环优化遍</translation>
    </message>
    <message>
        <source>Before the schedule</source>
        <translation>调度之前</translation>
    </message>
    <message>
        <source>Pass: %1</source>
        <translation>优化遍：%1</translation>
    </message>
    <message>
        <source>Last step: %1</source>
        <translation>最后一步：%1</translation>
    </message>
    <message>
        <source>Step: %1</source>
        <translation>步骤：%1</translation>
    </message>
    <message>
        <source>%1 (lines: %L2)</source>
        <translation>%1（%L2 行）</translation>
    </message>
    <message>
        <source>%1 (no change)</source>
        <translation>%1（无变化）</translation>
    </message>
    <message>
        <source>The loops can be built only after a later step: %1</source>
        <translation>需要后续步骤才能生成循环：%1</translation>
    </message>
    <message>
        <source>Before</source>
        <translation>之前</translation>
    </message>
</context>
<context>
    <name>hone::MemoryChart</name>
    <message>
        <source>This model has no kernels.</source>
        <translation>此模型没有内核。</translation>
    </message>
    <message>
        <source>%1, %2 at offset %L3
Written by call %L4, needed until call %L5</source>
        <translation>%1，%2，偏移量 %L3
由第 %L4 次调用写入，使用至第 %L5 次调用</translation>
    </message>
    <message>
        <source>Arena: %1. The line is what is in use, at most %2.</source>
        <translation>内存池：%1。折线为使用量，最多 %2。</translation>
    </message>
    <message>
        <source>Kernel calls, in order</source>
        <translation>内核调用顺序</translation>
    </message>
</context>
<context>
    <name>hone::RooflineChart</name>
    <message>
        <source>%L1 GFLOPS at %L2 FLOPs per byte
%L3% of the time</source>
        <translation>%L1 GFLOPS，每字节 %L2 FLOPs
占总耗时的 %L3%</translation>
    </message>
    <message>
        <source>Memory, %L1 GB/s</source>
        <translation>内存，%L1 GB/s</translation>
    </message>
    <message>
        <source>Cache, %L1 GB/s</source>
        <translation>缓存，%L1 GB/s</translation>
    </message>
    <message>
        <source>GFLOPS, of a peak of %L1. Larger marks take more time; filled ones are tuned.</source>
        <translation>GFLOPS，峰值为 %L1。圆越大耗时越多；实心表示已调优。</translation>
    </message>
    <message>
        <source>FLOPs per byte of arguments</source>
        <translation>每字节参数的 FLOPs</translation>
    </message>
</context>
<context>
    <name>hone::ScheduleComparison</name>
    <message>
        <source>Left schedule</source>
        <translation>左侧调度</translation>
    </message>
    <message>
        <source>Right schedule</source>
        <translation>右侧调度</translation>
    </message>
    <message>
        <source>Compare Schedules of %1</source>
        <translation>比较 %1 的调度</translation>
    </message>
    <message>
        <source>Level</source>
        <translation>层级</translation>
    </message>
    <message>
        <source>Schedule</source>
        <translation>调度</translation>
    </message>
    <message>
        <source>Loop IR, as scheduled</source>
        <translation>循环 IR（调度后）</translation>
    </message>
    <message>
        <source>Loop IR, after the passes</source>
        <translation>循环 IR（优化遍之后）</translation>
    </message>
    <message>
        <source>LLVM IR</source>
        <translation>LLVM IR</translation>
    </message>
    <message>
        <source>Assembly</source>
        <translation>汇编</translation>
    </message>
    <message>
        <source>Reading the records…</source>
        <translation>正在读取调优记录…</translation>
    </message>
    <message>
        <source>Previous Difference</source>
        <translation>上一处差异</translation>
    </message>
    <message>
        <source>Next Difference</source>
        <translation>下一处差异</translation>
    </message>
    <message>
        <source>They are the same.</source>
        <translation>两者相同。</translation>
    </message>
    <message>
        <source>Differences: %L1</source>
        <translation>差异：%L1 处</translation>
    </message>
    <message>
        <source>Default</source>
        <translation>默认</translation>
    </message>
    <message>
        <source>Best: run %1, %L2× the default&apos;s speed</source>
        <translation>最佳：运行 %1，速度为默认调度的 %L2 倍</translation>
    </message>
    <message>
        <source>Run %1, this kernel&apos;s trial %L2: %3</source>
        <translation>运行 %1，此内核的第 %L2 次试验：%3</translation>
    </message>
    <message>
        <source>failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Could not read the trials: %1</source>
        <translation>无法读取试验：%1</translation>
    </message>
    <message>
        <source>Kept for export</source>
        <translation>已保留用于导出</translation>
    </message>
    <message>
        <source>In the editor</source>
        <translation>编辑器中的调度</translation>
    </message>
    <message>
        <source>Compiling…</source>
        <translation>正在编译…</translation>
    </message>
</context>
<context>
    <name>hone::SchedulePanel</name>
    <message>
        <source>Check and &amp;Time</source>
        <translation>检查并计时(&amp;T)</translation>
    </message>
    <message>
        <source>&amp;Keep for Export</source>
        <translation>保留用于导出(&amp;K)</translation>
    </message>
    <message>
        <source>Tune &amp;Open Factors</source>
        <translation>调优待定因子(&amp;O)</translation>
    </message>
    <message>
        <source>&amp;Revert the Edit</source>
        <translation>还原编辑(&amp;R)</translation>
    </message>
    <message>
        <source>Stop &amp;Using the Kept Schedule</source>
        <translation>停用已保留的调度(&amp;U)</translation>
    </message>
    <message>
        <source>Keep</source>
        <translation>保留</translation>
    </message>
    <message>
        <source>Tune</source>
        <translation>调优</translation>
    </message>
    <message>
        <source>Revert</source>
        <translation>还原</translation>
    </message>
    <message>
        <source>Timing the schedule</source>
        <translation>正在为调度计时</translation>
    </message>
    <message>
        <source>Could not time the schedule</source>
        <translation>无法为调度计时</translation>
    </message>
    <message>
        <source>Timing was stopped.</source>
        <translation>计时已停止。</translation>
    </message>
    <message>
        <source>Checking and timing…</source>
        <translation>正在检查并计时…</translation>
    </message>
    <message>
        <source>Schedule (edited)</source>
        <translation>调度（已编辑）</translation>
    </message>
    <message>
        <source>Schedule (%1)</source>
        <translation>调度（%1）</translation>
    </message>
    <message>
        <source>Schedule</source>
        <translation>调度</translation>
    </message>
    <message>
        <source>Schedule (kept)</source>
        <translation>调度（已保留）</translation>
    </message>
    <message>
        <source>Schedule (tuned)</source>
        <translation>调度（已调优）</translation>
    </message>
    <message>
        <source>Schedule (default)</source>
        <translation>调度（默认）</translation>
    </message>
    <message>
        <source>Line %1: %2</source>
        <translation>第 %1 行：%2</translation>
    </message>
    <message>
        <source>The listings show a first guess at the open factors.</source>
        <translation>代码中的待定因子取初始估计值。</translation>
    </message>
    <message>
        <source>Export does not use this until you keep it.</source>
        <translation>保留后，导出才会使用此调度。</translation>
    </message>
    <message>
        <source>Write ? for a size to tune it.</source>
        <translation>把大小写成 ? 即可对其调优。</translation>
    </message>
    <message>
        <source>When tuning ends, Revert shows the best schedule.</source>
        <translation>调优结束后，点击“还原”可查看最佳调度。</translation>
    </message>
    <message>
        <source>Correct. %1, %L2 GFLOPS: %L3× the speed of the default (%4).</source>
        <translation>结果正确。%1，%L2 GFLOPS：速度为默认调度（%4）的 %L3 倍。</translation>
    </message>
    <message>
        <source>The schedule in use takes %1.</source>
        <translation>当前使用的调度耗时 %1。</translation>
    </message>
    <message>
        <source>Wrong result: %1</source>
        <translation>结果错误：%1</translation>
    </message>
    <message>
        <source>It did not run: %1</source>
        <translation>未能运行：%1</translation>
    </message>
    <message>
        <source>Export will use this schedule.</source>
        <translation>导出将使用此调度。</translation>
    </message>
    <message>
        <source>Check</source>
        <translation>检查</translation>
    </message>
    <message>
        <source>Schedule (predicted)</source>
        <translation>调度（预测）</translation>
    </message>
    <message>
        <source>Set-&amp;Aside Schedules…</source>
        <translation>搁置的调度(&amp;A)…</translation>
    </message>
    <message>
        <source>Your schedule for %1 was set aside</source>
        <translation>您为 %1 编写的调度已搁置</translation>
    </message>
    <message>
        <source>Kernels &gt; Set-Aside Schedules brings it back.</source>
        <translation>可在“内核 &gt; 搁置的调度”中取回。</translation>
    </message>
</context>
<context>
    <name>hone::SetAsideDialog</name>
    <message>
        <source>Set-Aside Schedules</source>
        <translation>搁置的调度</translation>
    </message>
    <message>
        <source>Move to the Editor</source>
        <translation>移到编辑器</translation>
    </message>
    <message>
        <source>It becomes the draft of the kernel that is shown, whose own draft is set aside.</source>
        <translation>它将成为当前内核的草稿，该内核原有的草稿则被搁置。</translation>
    </message>
    <message>
        <source>Delete</source>
        <translation>删除</translation>
    </message>
    <message>
        <source>%1: it made way for another schedule</source>
        <translation>%1：已让位给另一个调度</translation>
    </message>
    <message>
        <source>%1: a draft for a kernel that the model now lacks</source>
        <translation>%1：草稿，模型中已没有该内核</translation>
    </message>
    <message>
        <source>%1: kept for a kernel that the model now lacks</source>
        <translation>%1：已保留，但模型中已没有该内核</translation>
    </message>
    <message>
        <source>A schedule of yours waits here if another takes its place in the editor, or if its kernel is gone.</source>
        <translation>您的调度若在编辑器中被另一个调度取代，或其内核已不存在，就会存放在这里。</translation>
    </message>
</context>
</TS>
