<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
<context>
    <name>ChoiceListModel</name>
    <message>
        <source>Site</source>
        <translation>位置</translation>
    </message>
    <message>
        <source>Answer</source>
        <translation>答案</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>耗时</translation>
    </message>
    <message>
        <source>Alternative</source>
        <translation>备选</translation>
    </message>
    <message>
        <source>Its time</source>
        <translation>备选耗时</translation>
    </message>
    <message>
        <source>%1 of %2 at %3</source>
        <translation>%3 处 %2 的 %1</translation>
    </message>
    <message>
        <source>%1
Layers that share it: %L2</source>
        <translation>%1
共用此位置的层：%L2</translation>
    </message>
    <message>
        <source>The default, and it was timed</source>
        <translation>默认答案，已计时</translation>
    </message>
    <message>
        <source>The default</source>
        <translation>默认答案</translation>
    </message>
    <message>
        <source>%1 (yours)</source>
        <translation>%1（您指定）</translation>
    </message>
    <message>
        <source>%1 (tuned)</source>
        <translation>%1（已调优）</translation>
    </message>
    <message>
        <source>The default is %1</source>
        <translation>默认为 %1</translation>
    </message>
    <message>
        <source>Not measured yet</source>
        <translation>尚未测量</translation>
    </message>
    <message>
        <source>Of the kernels that the answer changes, inside the model and with default schedules</source>
        <translation>该答案所改变的内核在模型内、使用默认调度时的耗时</translation>
    </message>
</context>
<context>
    <name>MarkText</name>
    <message>
        <source>− removed</source>
        <translation>− 删除</translation>
    </message>
    <message>
        <source>+ added</source>
        <translation>+ 新增</translation>
    </message>
    <message>
        <source>~ changed</source>
        <translation>~ 更改</translation>
    </message>
    <message>
        <source>» fused</source>
        <translation>» 融合</translation>
    </message>
    <message>
        <source>! unsupported</source>
        <translation>! 不支持</translation>
    </message>
    <message>
        <source>▦ GPU</source>
        <translation>▦ GPU</translation>
    </message>
    <message>
        <source>□ CPU</source>
        <translation>□ CPU</translation>
    </message>
</context>
<context>
    <name>Minimap</name>
    <message>
        <source>Minimap</source>
        <translation>缩略图</translation>
    </message>
</context>
<context>
    <name>NodeFacts</name>
    <message>
        <source>and %L1 more</source>
        <translation>另有 %L1 个</translation>
    </message>
    <message>
        <source>FLOPs: %1</source>
        <translation>浮点运算次数：%1</translation>
    </message>
    <message>
        <source>Measured: %1</source>
        <translation>实测：%1</translation>
    </message>
    <message>
        <source>%L1 GFLOPS</source>
        <translation>%L1 GFLOPS</translation>
    </message>
    <message>
        <source>Weights %1</source>
        <translation>权重 %1</translation>
    </message>
    <message>
        <source>From %1 to %2</source>
        <translation>范围：%1 至 %2</translation>
    </message>
    <message>
        <source>Mean: %1</source>
        <translation>均值：%1</translation>
    </message>
    <message>
        <source>Standard deviation: %1</source>
        <translation>标准差：%1</translation>
    </message>
    <message>
        <source>Zeros: %L1%</source>
        <translation>零值：%L1%</translation>
    </message>
    <message>
        <source>Infinite or NaN: %L1</source>
        <translation>无穷大或 NaN：%L1</translation>
    </message>
    <message>
        <source>%1 at offset %L2</source>
        <translation>%1，偏移量 %L2</translation>
    </message>
    <message>
        <source>Scope</source>
        <translation>作用域</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>Values</source>
        <translation>数值</translation>
    </message>
    <message>
        <source>Work</source>
        <translation>计算量</translation>
    </message>
    <message>
        <source>Kernel</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>Attributes</source>
        <translation>属性</translation>
    </message>
    <message>
        <source>Inputs</source>
        <translation>输入</translation>
    </message>
    <message>
        <source>Origins in the file</source>
        <translation>文件中的来源</translation>
    </message>
    <message>
        <source>Hone does not support this operator. Cut the model before it.</source>
        <translation>Hone 不支持此算子。请在它之前截断模型。</translation>
    </message>
    <message>
        <source>Unknown, since it depends on an unsupported operator.</source>
        <translation>未知，因为它依赖不支持的算子。</translation>
    </message>
    <message>
        <source>Typically %1</source>
        <translation>典型值 %1</translation>
    </message>
</context>
<context>
    <name>RewriteListModel</name>
    <message>
        <source>Rule</source>
        <translation>规则</translation>
    </message>
    <message>
        <source>Node</source>
        <translation>节点</translation>
    </message>
    <message>
        <source>%1: %2
%3 → %4</source>
        <translation>%1：%2
%3 → %4</translation>
    </message>
</context>
<context>
    <name>SceneBuilder</name>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>%L1 nodes</source>
        <translation>%L1 个节点</translation>
    </message>
    <message>
        <source>several</source>
        <translation>多个</translation>
    </message>
    <message>
        <source>Unused constants</source>
        <translation>未使用的常量</translation>
    </message>
    <message>
        <source>%L1, holding %2</source>
        <translation>%L1 个，共 %2</translation>
    </message>
    <message>
        <source>%1 at offset %L2</source>
        <translation>%1，偏移量 %L2</translation>
    </message>
    <message>
        <source>copy to CPU</source>
        <translation>复制到 CPU</translation>
    </message>
    <message>
        <source>copy to GPU</source>
        <translation>复制到 GPU</translation>
    </message>
</context>
<context>
    <name>hone::ChoicePanel</name>
    <message>
        <source>Use the Alternative</source>
        <translation>改用备选</translation>
    </message>
    <message>
        <source>Drop My Answers</source>
        <translation>撤销我的答案</translation>
    </message>
    <message>
        <source>Time Both</source>
        <translation>两者都计时</translation>
    </message>
    <message>
        <source>Choices</source>
        <translation>选择</translation>
    </message>
    <message>
        <source>The places where a pass could go either way appear here.</source>
        <translation>这里列出各遍可以二选一的位置。</translation>
    </message>
    <message>
        <source>Timing a choice</source>
        <translation>正在为选择计时</translation>
    </message>
    <message>
        <source>Could not time the choice</source>
        <translation>无法为该选择计时</translation>
    </message>
</context>
<context>
    <name>hone::ComparisonView</name>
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
    <name>hone::GraphCanvas</name>
    <message>
        <source>Laying out the graph…</source>
        <translation>正在排布计算图…</translation>
    </message>
</context>
<context>
    <name>hone::GraphWorkspace</name>
    <message>
        <source>&amp;Previous Pass</source>
        <translation>上一个优化遍(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Next Pass</source>
        <translation>下一个优化遍(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Find Node</source>
        <translation>查找节点(&amp;F)</translation>
    </message>
    <message>
        <source>Find Ne&amp;xt</source>
        <translation>查找下一个(&amp;X)</translation>
    </message>
    <message>
        <source>Find Pre&amp;vious</source>
        <translation>查找上一个(&amp;V)</translation>
    </message>
    <message>
        <source>Open &amp;Kernel</source>
        <translation>打开内核(&amp;K)</translation>
    </message>
    <message>
        <source>Fold by name scope</source>
        <translation>按名称作用域折叠</translation>
    </message>
    <message>
        <source>Fo&amp;ld Scope</source>
        <translation>折叠作用域(&amp;L)</translation>
    </message>
    <message>
        <source>&amp;Unfold Scope</source>
        <translation>展开作用域(&amp;U)</translation>
    </message>
    <message>
        <source>&amp;Measured Time</source>
        <translation>实测耗时(&amp;M)</translation>
    </message>
    <message>
        <source>&amp;Text Diff</source>
        <translation>文本差异(&amp;T)</translation>
    </message>
    <message>
        <source>Minim&amp;ap</source>
        <translation>缩略图(&amp;A)</translation>
    </message>
    <message>
        <source>Zoom &amp;Out</source>
        <translation>缩小(&amp;O)</translation>
    </message>
    <message>
        <source>Zoom &amp;In</source>
        <translation>放大(&amp;I)</translation>
    </message>
    <message>
        <source>Actual Si&amp;ze</source>
        <translation>实际大小(&amp;Z)</translation>
    </message>
    <message>
        <source>Fit &amp;Whole Graph</source>
        <translation>显示整个计算图(&amp;W)</translation>
    </message>
    <message>
        <source>Export Graph as &amp;SVG…</source>
        <translation>将计算图导出为 SVG(&amp;S)…</translation>
    </message>
    <message>
        <source>Export Graph as PN&amp;G…</source>
        <translation>将计算图导出为 PNG(&amp;G)…</translation>
    </message>
    <message>
        <source>Export Graph as a Picture</source>
        <translation>将计算图导出为图片</translation>
    </message>
    <message>
        <source>Not folded</source>
        <translation>不折叠</translation>
    </message>
    <message>
        <source>Fold to level %L1</source>
        <translation>折叠到第 %L1 层</translation>
    </message>
    <message>
        <source>Draws each module of the model as one box</source>
        <translation>把模型的每个模块画成一个方框</translation>
    </message>
    <message>
        <source>This model&apos;s nodes have no name scopes</source>
        <translation>此模型的节点没有名称作用域</translation>
    </message>
    <message>
        <source>Fold %1</source>
        <translation>折叠 %1</translation>
    </message>
    <message>
        <source>SVG pictures (*.svg)</source>
        <translation>SVG 图片 (*.svg)</translation>
    </message>
    <message>
        <source>PNG pictures (*.png)</source>
        <translation>PNG 图片 (*.png)</translation>
    </message>
    <message>
        <source>The graph is too large for a PNG to show all its text. An SVG does.</source>
        <translation>计算图太大，PNG 无法显示全部文字。SVG 可以。</translation>
    </message>
    <message>
        <source>Exported the graph</source>
        <translation>已导出计算图</translation>
    </message>
    <message>
        <source>Rewrites</source>
        <translation>改写</translation>
    </message>
    <message>
        <source>Passes</source>
        <translation>优化遍</translation>
    </message>
    <message>
        <source>Inspector</source>
        <translation>检查器</translation>
    </message>
    <message>
        <source>&amp;Hide Passes That Changed Nothing</source>
        <translation>隐藏没有改动的优化遍(&amp;H)</translation>
    </message>
    <message>
        <source>Hide idle</source>
        <translation>隐藏无改动项</translation>
    </message>
    <message>
        <source>Could not draw the graph</source>
        <translation>无法绘制计算图</translation>
    </message>
    <message>
        <source>Exporting the picture</source>
        <translation>正在导出图片</translation>
    </message>
    <message>
        <source>Could not export the picture</source>
        <translation>无法导出图片</translation>
    </message>
    <message>
        <source>Rewrites (%L1)</source>
        <translation>改写（%L1）</translation>
    </message>
    <message>
        <source>Choose a pass, or press Down, to see what it changed.</source>
        <translation>选择一个优化遍，或按向下键，查看它的改动。</translation>
    </message>
    <message>
        <source>This pass is switched off.</source>
        <translation>此优化遍已关闭。</translation>
    </message>
    <message>
        <source>This pass found nothing to change.</source>
        <translation>此优化遍没有可改动之处。</translation>
    </message>
    <message>
        <source>As imported</source>
        <translation>导入时</translation>
    </message>
    <message>
        <source>Without: %1</source>
        <translation>未执行：%1</translation>
    </message>
    <message>
        <source>After: %1</source>
        <translation>之后：%1</translation>
    </message>
    <message>
        <source>Could not measure the kernels</source>
        <translation>无法测量内核</translation>
    </message>
    <message>
        <source>This machine cannot run code for the chosen target.</source>
        <translation>本机无法运行为所选目标生成的代码。</translation>
    </message>
    <message>
        <source>&amp;Cut the Model Here</source>
        <translation>在此截断模型(&amp;C)</translation>
    </message>
    <message>
        <source>A&amp;dd to the Outputs</source>
        <translation>添加到输出(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;Restore the File&apos;s Outputs</source>
        <translation>恢复文件原有的输出(&amp;R)</translation>
    </message>
    <message>
        <source>Mak&amp;e the Result an Input</source>
        <translation>将结果设为输入(&amp;E)</translation>
    </message>
    <message>
        <source>Go &amp;Back to the File&apos;s Inputs</source>
        <translation>恢复文件原有的输入(&amp;B)</translation>
    </message>
    <message>
        <source>Choices</source>
        <translation>选择</translation>
    </message>
    <message>
        <source>Show the Choic&amp;es</source>
        <translation>显示选择(&amp;E)</translation>
    </message>
</context>
<context>
    <name>hone::Inspector</name>
    <message>
        <source>Inspector</source>
        <translation>检查器</translation>
    </message>
    <message>
        <source>Could not describe the node</source>
        <translation>无法描述该节点</translation>
    </message>
    <message>
        <source>Click a node to see its attributes, work, weights and origins.</source>
        <translation>单击节点，查看其属性、计算量、权重和来源。</translation>
    </message>
</context>
<context>
    <name>hone::PassListModel</name>
    <message>
        <source>Import</source>
        <translation>导入</translation>
    </message>
    <message>
        <source>Fold constants</source>
        <translation>折叠常量</translation>
    </message>
    <message>
        <source>Remove no-ops</source>
        <translation>删除空操作</translation>
    </message>
    <message>
        <source>Remove empty tensors</source>
        <translation>删除空张量</translation>
    </message>
    <message>
        <source>Simplify algebra</source>
        <translation>代数化简</translation>
    </message>
    <message>
        <source>Fold batch norm</source>
        <translation>折叠批归一化</translation>
    </message>
    <message>
        <source>Merge subexpressions</source>
        <translation>合并子表达式</translation>
    </message>
    <message>
        <source>Remove dead code</source>
        <translation>删除死代码</translation>
    </message>
    <message>
        <source>Transform layout</source>
        <translation>变换布局</translation>
    </message>
    <message>
        <source>Fuse operators</source>
        <translation>融合算子</translation>
    </message>
    <message>
        <source>Plan memory</source>
        <translation>规划内存</translation>
    </message>
    <message>
        <source>off</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Nodes, without constants: %L1 before, %L2 after</source>
        <translation>节点数（不含常量）：之前 %L1，之后 %L2</translation>
    </message>
    <message>
        <source>Rewrites: %L1</source>
        <translation>改写：%L1</translation>
    </message>
    <message>
        <source>Space switches it off or on.</source>
        <translation>按空格键可关闭或开启。</translation>
    </message>
    <message>
        <source>The compiler cannot do without this pass.</source>
        <translation>编译器必须执行此优化遍。</translation>
    </message>
    <message>
        <source>Pass</source>
        <translation>优化遍</translation>
    </message>
    <message>
        <source>Nodes</source>
        <translation>节点</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>耗时</translation>
    </message>
    <message>
        <source>Recognise functions</source>
        <translation>识别函数</translation>
    </message>
    <message>
        <source>Move reshapes down</source>
        <translation>下移 Reshape</translation>
    </message>
    <message>
        <source>Recognise attention</source>
        <translation>识别注意力</translation>
    </message>
    <message>
        <source>Merge products</source>
        <translation>合并矩阵乘法</translation>
    </message>
    <message>
        <source>Apply calibration</source>
        <translation>应用校准</translation>
    </message>
    <message>
        <source>Quantise weights</source>
        <translation>量化权重</translation>
    </message>
    <message>
        <source>Make integer products</source>
        <translation>生成整数乘积</translation>
    </message>
    <message>
        <source>Keep int8 between layers</source>
        <translation>层间保持 int8</translation>
    </message>
    <message>
        <source>Fuse requantisation</source>
        <translation>融合再量化</translation>
    </message>
    <message>
        <source>Split convolutions</source>
        <translation>拆分卷积</translation>
    </message>
    <message>
        <source>Narrow weights</source>
        <translation>收窄权重</translation>
    </message>
    <message>
        <source>Lower precision</source>
        <translation>降低精度</translation>
    </message>
    <message>
        <source>Stack results</source>
        <translation>堆叠结果</translation>
    </message>
</context>
<context>
    <name>hone::PassPanel</name>
    <message>
        <source>Passes</source>
        <translation>优化遍</translation>
    </message>
    <message>
        <source>Running the passes…</source>
        <translation>正在执行优化遍…</translation>
    </message>
    <message>
        <source>Kernel calls: %L1 · Memory: %2</source>
        <translation>内核调用：%L1 · 内存：%2</translation>
    </message>
    <message>
        <source>With every pass: %L1 · %2</source>
        <translation>全部开启时：%L1 · %2</translation>
    </message>
    <message>
        <source>The marked operators are not supported. To compile the rest, right-click a node before them and cut the model there.</source>
        <translation>带标记的算子不受支持。要编译其余部分，请右键单击它们之前的节点，并在那里截断模型。</translation>
    </message>
</context>
<context>
    <name>hone::SearchBox</name>
    <message>
        <source>Name, operator or shape</source>
        <translation>名称、算子或形状</translation>
    </message>
    <message>
        <source>Find a node</source>
        <translation>查找节点</translation>
    </message>
    <message>
        <source>No match</source>
        <translation>无匹配项</translation>
    </message>
    <message>
        <source>%L1 found</source>
        <translation>找到 %L1 个</translation>
    </message>
    <message>
        <source>%L1 of %L2</source>
        <translation>第 %L1 个，共 %L2 个</translation>
    </message>
</context>
<context>
    <name>hone::StepDiff</name>
    <message>
        <source>The pass as text</source>
        <translation>优化遍的文本形式</translation>
    </message>
    <message>
        <source>As imported</source>
        <translation>导入时</translation>
    </message>
    <message>
        <source>Before</source>
        <translation>之前</translation>
    </message>
    <message>
        <source>No pass has run yet</source>
        <translation>尚未执行任何优化遍</translation>
    </message>
    <message>
        <source>After: %1</source>
        <translation>之后：%1</translation>
    </message>
</context>
</TS>
