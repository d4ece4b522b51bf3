<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_TW">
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
        <translation>時間</translation>
    </message>
    <message>
        <source>Alternative</source>
        <translation>備選</translation>
    </message>
    <message>
        <source>Its time</source>
        <translation>備選耗時</translation>
    </message>
    <message>
        <source>%1 of %2 at %3</source>
        <translation>%3 處 %2 的 %1</translation>
    </message>
    <message>
        <source>%1
Layers that share it: %L2</source>
        <translation>%1
共用此位置的層：%L2</translation>
    </message>
    <message>
        <source>The default, and it was timed</source>
        <translation>預設答案，已計時</translation>
    </message>
    <message>
        <source>The default</source>
        <translation>預設答案</translation>
    </message>
    <message>
        <source>%1 (yours)</source>
        <translation>%1（您指定）</translation>
    </message>
    <message>
        <source>%1 (tuned)</source>
        <translation>%1（已調校）</translation>
    </message>
    <message>
        <source>The default is %1</source>
        <translation>預設為 %1</translation>
    </message>
    <message>
        <source>Not measured yet</source>
        <translation>尚未量測</translation>
    </message>
    <message>
        <source>Of the kernels that the answer changes, inside the model and with default schedules</source>
        <translation>該答案所改變的核心函式在模型內、使用預設排程時的耗時</translation>
    </message>
</context>
<context>
    <name>MarkText</name>
    <message>
        <source>− removed</source>
        <translation>− 移除</translation>
    </message>
    <message>
        <source>+ added</source>
        <translation>+ 新增</translation>
    </message>
    <message>
        <source>~ changed</source>
        <translation>~ 變更</translation>
    </message>
    <message>
        <source>» fused</source>
        <translation>» 融合</translation>
    </message>
    <message>
        <source>! unsupported</source>
        <translation>! 不支援</translation>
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
        <translation>縮圖</translation>
    </message>
</context>
<context>
    <name>NodeFacts</name>
    <message>
        <source>and %L1 more</source>
        <translation>另有 %L1 個</translation>
    </message>
    <message>
        <source>FLOPs: %1</source>
        <translation>浮點運算次數：%1</translation>
    </message>
    <message>
        <source>Measured: %1</source>
        <translation>實測：%1</translation>
    </message>
    <message>
        <source>%L1 GFLOPS</source>
        <translation>%L1 GFLOPS</translation>
    </message>
    <message>
        <source>Weights %1</source>
        <translation>權重 %1</translation>
    </message>
    <message>
        <source>From %1 to %2</source>
        <translation>範圍：%1 至 %2</translation>
    </message>
    <message>
        <source>Mean: %1</source>
        <translation>平均值：%1</translation>
    </message>
    <message>
        <source>Standard deviation: %1</source>
        <translation>標準差：%1</translation>
    </message>
    <message>
        <source>Zeros: %L1%</source>
        <translation>零值：%L1%</translation>
    </message>
    <message>
        <source>Infinite or NaN: %L1</source>
        <translation>無限大或 NaN：%L1</translation>
    </message>
    <message>
        <source>%1 at offset %L2</source>
        <translation>%1，位移 %L2</translation>
    </message>
    <message>
        <source>Scope</source>
        <translation>名稱範圍</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>結果</translation>
    </message>
    <message>
        <source>Values</source>
        <translation>數值</translation>
    </message>
    <message>
        <source>Work</source>
        <translation>運算量</translation>
    </message>
    <message>
        <source>Kernel</source>
        <translation>核心函式</translation>
    </message>
    <message>
        <source>Attributes</source>
        <translation>屬性</translation>
    </message>
    <message>
        <source>Inputs</source>
        <translation>輸入</translation>
    </message>
    <message>
        <source>Origins in the file</source>
        <translation>檔案中的來源</translation>
    </message>
    <message>
        <source>Hone does not support this operator. Cut the model before it.</source>
        <translation>Hone 不支援此運算子。請在它之前截斷模型。</translation>
    </message>
    <message>
        <source>Unknown, since it depends on an unsupported operator.</source>
        <translation>未知，因為它依賴不支援的運算子。</translation>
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
        <translation>規則</translation>
    </message>
    <message>
        <source>Node</source>
        <translation>節點</translation>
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
        <translation>輸出</translation>
    </message>
    <message>
        <source>%L1 nodes</source>
        <translation>%L1 個節點</translation>
    </message>
    <message>
        <source>several</source>
        <translation>多個</translation>
    </message>
    <message>
        <source>Unused constants</source>
        <translation>未使用的常數</translation>
    </message>
    <message>
        <source>%L1, holding %2</source>
        <translation>%L1 個，共 %2</translation>
    </message>
    <message>
        <source>%1 at offset %L2</source>
        <translation>%1，位移 %L2</translation>
    </message>
    <message>
        <source>copy to CPU</source>
        <translation>複製到 CPU</translation>
    </message>
    <message>
        <source>copy to GPU</source>
        <translation>複製到 GPU</translation>
    </message>
</context>
<context>
    <name>hone::ChoicePanel</name>
    <message>
        <source>Use the Alternative</source>
        <translation>改用備選</translation>
    </message>
    <message>
        <source>Drop My Answers</source>
        <translation>撤銷我的答案</translation>
    </message>
    <message>
        <source>Time Both</source>
        <translation>兩者都計時</translation>
    </message>
    <message>
        <source>Choices</source>
        <translation>選擇</translation>
    </message>
    <message>
        <source>The places where a pass could go either way appear here.</source>
        <translation>這裡列出各階段可以二選一的位置。</translation>
    </message>
    <message>
        <source>Timing a choice</source>
        <translation>正在為選擇計時</translation>
    </message>
    <message>
        <source>Could not time the choice</source>
        <translation>無法為該選擇計時</translation>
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
        <translation>之後</translation>
    </message>
</context>
<context>
    <name>hone::GraphCanvas</name>
    <message>
        <source>Laying out the graph…</source>
        <translation>正在排列計算圖…</translation>
    </message>
</context>
<context>
    <name>hone::GraphWorkspace</name>
    <message>
        <source>&amp;Previous Pass</source>
        <translation>上一個最佳化階段(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Next Pass</source>
        <translation>下一個最佳化階段(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Find Node</source>
        <translation>尋找節點(&amp;F)</translation>
    </message>
    <message>
        <source>Find Ne&amp;xt</source>
        <translation>尋找下一個(&amp;X)</translation>
    </message>
    <message>
        <source>Find Pre&amp;vious</source>
        <translation>尋找上一個(&amp;V)</translation>
    </message>
    <message>
        <source>Open &amp;Kernel</source>
        <translation>開啟核心函式(&amp;K)</translation>
    </message>
    <message>
        <source>Fold by name scope</source>
        <translation>依名稱範圍摺疊</translation>
    </message>
    <message>
        <source>Fo&amp;ld Scope</source>
        <translation>摺疊名稱範圍(&amp;L)</translation>
    </message>
    <message>
        <source>&amp;Unfold Scope</source>
        <translation>展開名稱範圍(&amp;U)</translation>
    </message>
    <message>
        <source>&amp;Measured Time</source>
        <translation>實測時間(&amp;M)</translation>
    </message>
    <message>
        <source>&amp;Text Diff</source>
        <translation>文字差異(&amp;T)</translation>
    </message>
    <message>
        <source>Minim&amp;ap</source>
        <translation>縮圖(&amp;A)</translation>
    </message>
    <message>
        <source>Zoom &amp;Out</source>
        <translation>縮小(&amp;O)</translation>
    </message>
    <message>
        <source>Zoom &amp;In</source>
        <translation>放大(&amp;I)</translation>
    </message>
    <message>
        <source>Actual Si&amp;ze</source>
        <translation>實際大小(&amp;Z)</translation>
    </message>
    <message>
        <source>Fit &amp;Whole Graph</source>
        <translation>顯示整張計算圖(&amp;W)</translation>
    </message>
    <message>
        <source>Export Graph as &amp;SVG…</source>
        <translation>將計算圖匯出為 SVG(&amp;S)…</translation>
    </message>
    <message>
        <source>Export Graph as PN&amp;G…</source>
        <translation>將計算圖匯出為 PNG(&amp;G)…</translation>
    </message>
    <message>
        <source>Export Graph as a Picture</source>
        <translation>將計算圖匯出為圖片</translation>
    </message>
    <message>
        <source>Not folded</source>
        <translation>不摺疊</translation>
    </message>
    <message>
        <source>Fold to level %L1</source>
        <translation>摺疊到第 %L1 層</translation>
    </message>
    <message>
        <source>Draws each module of the model as one box</source>
        <translation>把模型的每個模組畫成一個方塊</translation>
    </message>
    <message>
        <source>This model&apos;s nodes have no name scopes</source>
        <translation>此模型的節點沒有名稱範圍</translation>
    </message>
    <message>
        <source>Fold %1</source>
        <translation>摺疊 %1</translation>
    </message>
    <message>
        <source>SVG pictures (*.svg)</source>
        <translation>SVG 圖片 (*.svg)</translation>
    </message>
    <message>
        <source>PNG pictures (*.png)</source>
        <translation>PNG 圖片 (*.png)</translation>
    </message>
    <message>
        <source>The graph is too large for a PNG to show all its text. An SVG does.</source>
        <translation>計算圖太大，PNG 無法顯示全部文字。SVG 可以。</translation>
    </message>
    <message>
        <source>Exported the graph</source>
        <translation>已匯出計算圖</translation>
    </message>
    <message>
        <source>Rewrites</source>
        <translation>改寫</translation>
    </message>
    <message>
        <source>Passes</source>
        <translation>最佳化階段</translation>
    </message>
    <message>
        <source>Inspector</source>
        <translation>檢閱器</translation>
    </message>
    <message>
        <source>&amp;Hide Passes That Changed Nothing</source>
        <translation>隱藏沒有變更的最佳化階段(&amp;H)</translation>
    </message>
    <message>
        <source>Hide idle</source>
        <translation>隱藏無變更項目</translation>
    </message>
    <message>
        <source>Could not draw the graph</source>
        <translation>無法繪製計算圖</translation>
    </message>
    <message>
        <source>Exporting the picture</source>
        <translation>正在匯出圖片</translation>
    </message>
    <message>
        <source>Could not export the picture</source>
        <translation>無法匯出圖片</translation>
    </message>
    <message>
        <source>Rewrites (%L1)</source>
        <translation>改寫（%L1）</translation>
    </message>
    <message>
        <source>Choose a pass, or press Down, to see what it changed.</source>
        <translation>選擇一個最佳化階段，或按向下鍵，查看它的變更。</translation>
    </message>
    <message>
        <source>This pass is switched off.</source>
        <translation>此最佳化階段已關閉。</translation>
    </message>
    <message>
        <source>This pass found nothing to change.</source>
        <translation>此最佳化階段沒有可變更之處。</translation>
    </message>
    <message>
        <source>As imported</source>
        <translation>匯入時</translation>
    </message>
    <message>
        <source>Without: %1</source>
        <translation>未執行：%1</translation>
    </message>
    <message>
        <source>After: %1</source>
        <translation>之後：%1</translation>
    </message>
    <message>
        <source>Could not measure the kernels</source>
        <translation>無法量測核心函式</translation>
    </message>
    <message>
        <source>This machine cannot run code for the chosen target.</source>
        <translation>本機無法執行為所選目標產生的程式碼。</translation>
    </message>
    <message>
        <source>&amp;Cut the Model Here</source>
        <translation>在此截斷模型(&amp;C)</translation>
    </message>
    <message>
        <source>A&amp;dd to the Outputs</source>
        <translation>加入輸出(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;Restore the File&apos;s Outputs</source>
        <translation>還原檔案原有的輸出(&amp;R)</translation>
    </message>
    <message>
        <source>Mak&amp;e the Result an Input</source>
        <translation>將結果設為輸入(&amp;E)</translation>
    </message>
    <message>
        <source>Go &amp;Back to the File&apos;s Inputs</source>
        <translation>還原檔案原有的輸入(&amp;B)</translation>
    </message>
    <message>
        <source>Choices</source>
        <translation>選擇</translation>
    </message>
    <message>
        <source>Show the Choic&amp;es</source>
        <translation>顯示選擇(&amp;E)</translation>
    </message>
</context>
<context>
    <name>hone::Inspector</name>
    <message>
        <source>Inspector</source>
        <translation>檢閱器</translation>
    </message>
    <message>
        <source>Could not describe the node</source>
        <translation>無法描述該節點</translation>
    </message>
    <message>
        <source>Click a node to see its attributes, work, weights and origins.</source>
        <translation>按一下節點，查看其屬性、運算量、權重和來源。</translation>
    </message>
</context>
<context>
    <name>hone::PassListModel</name>
    <message>
        <source>Import</source>
        <translation>匯入</translation>
    </message>
    <message>
        <source>Fold constants</source>
        <translation>摺疊常數</translation>
    </message>
    <message>
        <source>Remove no-ops</source>
        <translation>移除無作用運算</translation>
    </message>
    <message>
        <source>Remove empty tensors</source>
        <translation>移除空張量</translation>
    </message>
    <message>
        <source>Simplify algebra</source>
        <translation>代數化簡</translation>
    </message>
    <message>
        <source>Fold batch norm</source>
        <translation>摺疊批次正規化</translation>
    </message>
    <message>
        <source>Merge subexpressions</source>
        <translation>合併子運算式</translation>
    </message>
    <message>
        <source>Remove dead code</source>
        <translation>移除無用程式碼</translation>
    </message>
    <message>
        <source>Transform layout</source>
        <translation>轉換資料排列</translation>
    </message>
    <message>
        <source>Fuse operators</source>
        <translation>融合運算子</translation>
    </message>
    <message>
        <source>Plan memory</source>
        <translation>規劃記憶體</translation>
    </message>
    <message>
        <source>off</source>
        <translation>關閉</translation>
    </message>
    <message>
        <source>Nodes, without constants: %L1 before, %L2 after</source>
        <translation>節點數（不含常數）：之前 %L1，之後 %L2</translation>
    </message>
    <message>
        <source>Rewrites: %L1</source>
        <translation>改寫：%L1</translation>
    </message>
    <message>
        <source>Space switches it off or on.</source>
        <translation>按空白鍵可關閉或開啟。</translation>
    </message>
    <message>
        <source>The compiler cannot do without this pass.</source>
        <translation>編譯器必須執行此最佳化階段。</translation>
    </message>
    <message>
        <source>Pass</source>
        <translation>最佳化階段</translation>
    </message>
    <message>
        <source>Nodes</source>
        <translation>節點</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>時間</translation>
    </message>
    <message>
        <source>Recognise functions</source>
        <translation>辨識函式</translation>
    </message>
    <message>
        <source>Move reshapes down</source>
        <translation>下移 Reshape</translation>
    </message>
    <message>
        <source>Recognise attention</source>
        <translation>辨識注意力</translation>
    </message>
    <message>
        <source>Merge products</source>
        <translation>合併矩陣乘法</translation>
    </message>
    <message>
        <source>Apply calibration</source>
        <translation>套用校準</translation>
    </message>
    <message>
        <source>Quantise weights</source>
        <translation>量化權重</translation>
    </message>
    <message>
        <source>Make integer products</source>
        <translation>產生整數乘積</translation>
    </message>
    <message>
        <source>Keep int8 between layers</source>
        <translation>層間保持 int8</translation>
    </message>
    <message>
        <source>Fuse requantisation</source>
        <translation>融合再量化</translation>
    </message>
    <message>
        <source>Split convolutions</source>
        <translation>拆分卷積</translation>
    </message>
    <message>
        <source>Narrow weights</source>
        <translation>收窄權重</translation>
    </message>
    <message>
        <source>Lower precision</source>
        <translation>降低精度</translation>
    </message>
    <message>
        <source>Stack results</source>
        <translation>堆疊結果</translation>
    </message>
</context>
<context>
    <name>hone::PassPanel</name>
    <message>
        <source>Passes</source>
        <translation>最佳化階段</translation>
    </message>
    <message>
        <source>Running the passes…</source>
        <translation>正在執行最佳化階段…</translation>
    </message>
    <message>
        <source>Kernel calls: %L1 · Memory: %2</source>
        <translation>核心函式呼叫：%L1 · 記憶體：%2</translation>
    </message>
    <message>
        <source>With every pass: %L1 · %2</source>
        <translation>全部開啟時：%L1 · %2</translation>
    </message>
    <message>
        <source>The marked operators are not supported. To compile the rest, right-click a node before them and cut the model there.</source>
        <translation>有標記的運算子不受支援。若要編譯其餘部分，請在它們之前的節點按右鍵，並在該處截斷模型。</translation>
    </message>
</context>
<context>
    <name>hone::SearchBox</name>
    <message>
        <source>Name, operator or shape</source>
        <translation>名稱、運算子或形狀</translation>
    </message>
    <message>
        <source>Find a node</source>
        <translation>尋找節點</translation>
    </message>
    <message>
        <source>No match</source>
        <translation>沒有相符項目</translation>
    </message>
    <message>
        <source>%L1 found</source>
        <translation>找到 %L1 個</translation>
    </message>
    <message>
        <source>%L1 of %L2</source>
        <translation>第 %L1 個，共 %L2 個</translation>
    </message>
</context>
<context>
    <name>hone::StepDiff</name>
    <message>
        <source>The pass as text</source>
        <translation>最佳化階段的文字形式</translation>
    </message>
    <message>
        <source>As imported</source>
        <translation>匯入時</translation>
    </message>
    <message>
        <source>Before</source>
        <translation>之前</translation>
    </message>
    <message>
        <source>No pass has run yet</source>
        <translation>尚未執行任何最佳化階段</translation>
    </message>
    <message>
        <source>After: %1</source>
        <translation>之後：%1</translation>
    </message>
</context>
</TS>
