<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_TW">
<context>
    <name>TaskTableModel</name>
    <message>
        <source>Kernel</source>
        <translation>核心函式</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>輸出</translation>
    </message>
    <message>
        <source>Uses</source>
        <translation>次數</translation>
    </message>
    <message>
        <source>FLOPs</source>
        <translation>FLOPs</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>耗時</translation>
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
        <translation>排程</translation>
    </message>
    <message>
        <source>%1
First used by %2</source>
        <translation>%1
首次用於 %2</translation>
    </message>
    <message>
        <source>Floating-point operations in one use</source>
        <translation>單次呼叫的浮點運算次數</translation>
    </message>
    <message>
        <source>Not measured yet</source>
        <translation>尚未量測</translation>
    </message>
    <message>
        <source>%L1%</source>
        <translation>%L1%</translation>
    </message>
    <message>
        <source>Of all its uses in one run of the model</source>
        <translation>模型執行一次時，其所有呼叫的合計</translation>
    </message>
    <message>
        <source>Of the time in all kernels</source>
        <translation>占所有核心函式耗時的比例</translation>
    </message>
    <message>
        <source>Of this machine&apos;s measured %L1 GFLOPS.
Operations count as written, so a Winograd schedule can pass 100%.</source>
        <translation>相對於本機實測的 %L1 GFLOPS。
運算次數依原式計算，因此 Winograd 排程可能超過 100%。</translation>
    </message>
    <message>
        <source>Kept</source>
        <translation>已保留</translation>
    </message>
    <message>
        <source>Your own schedule</source>
        <translation>您自己的排程</translation>
    </message>
    <message>
        <source>Default</source>
        <translation>預設</translation>
    </message>
    <message>
        <source>Tuned</source>
        <translation>已調校</translation>
    </message>
    <message>
        <source>Nothing beat the default schedule</source>
        <translation>沒有比預設排程更快的結果</translation>
    </message>
    <message>
        <source>Run %1: %L2× the default&apos;s speed</source>
        <translation>執行 %1：速度為預設排程的 %L2 倍</translation>
    </message>
    <message>
        <source>Predicted</source>
        <translation>預測</translation>
    </message>
    <message>
        <source>Run %1: the cost model&apos;s choice, never measured</source>
        <translation>執行 %1：成本模型的選擇，未經量測</translation>
    </message>
    <message>
        <source>Default won</source>
        <translation>預設勝出</translation>
    </message>
</context>
<context>
    <name>hone::FindBar</name>
    <message>
        <source>&amp;Find in Code…</source>
        <translation>在程式碼中尋找(&amp;F)…</translation>
    </message>
    <message>
        <source>Next Match</source>
        <translation>下一個相符項目</translation>
    </message>
    <message>
        <source>Previous Match</source>
        <translation>上一個相符項目</translation>
    </message>
    <message>
        <source>Find in all five listings</source>
        <translation>在全部五份程式碼中尋找</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>關閉</translation>
    </message>
    <message>
        <source>No match</source>
        <translation>沒有相符項目</translation>
    </message>
    <message>
        <source>Matching lines: %1</source>
        <translation>相符的行：%1</translation>
    </message>
</context>
<context>
    <name>hone::KernelOverview</name>
    <message>
        <source>&amp;Measure Kernels</source>
        <translation>量測核心函式(&amp;M)</translation>
    </message>
    <message>
        <source>&amp;Previous Kernel</source>
        <translation>上一個核心函式(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Next Kernel</source>
        <translation>下一個核心函式(&amp;N)</translation>
    </message>
    <message>
        <source>This model has no kernels.</source>
        <translation>此模型沒有核心函式。</translation>
    </message>
    <message>
        <source>The passes are still running…</source>
        <translation>最佳化階段仍在執行…</translation>
    </message>
    <message>
        <source>No kernel does any arithmetic.</source>
        <translation>沒有核心函式執行算術運算。</translation>
    </message>
    <message>
        <source>Measure the kernels (%1) to place them under this machine&apos;s peaks.</source>
        <translation>量測核心函式（%1）後，即可與本機峰值對照。</translation>
    </message>
    <message>
        <source>Kernels (%1 in all)</source>
        <translation>核心函式（共 %1）</translation>
    </message>
    <message>
        <source>Kernels</source>
        <translation>核心函式</translation>
    </message>
    <message>
        <source>Measure</source>
        <translation>量測</translation>
    </message>
</context>
<context>
    <name>hone::KernelTimes</name>
    <message>
        <source>Measuring the machine&apos;s peaks</source>
        <translation>正在量測本機峰值</translation>
    </message>
    <message>
        <source>Could not measure the machine&apos;s peaks</source>
        <translation>無法量測本機峰值</translation>
    </message>
</context>
<context>
    <name>hone::KernelsWorkspace</name>
    <message>
        <source>Kernels</source>
        <translation>核心函式</translation>
    </message>
    <message>
        <source>Schedule</source>
        <translation>排程</translation>
    </message>
    <message>
        <source>Tensor expression</source>
        <translation>張量運算式</translation>
    </message>
    <message>
        <source>Loop IR</source>
        <translation>迴圈 IR</translation>
    </message>
    <message>
        <source>LLVM IR</source>
        <translation>LLVM IR</translation>
    </message>
    <message>
        <source>Assembly</source>
        <translation>組合語言</translation>
    </message>
    <message>
        <source>Roofline</source>
        <translation>Roofline</translation>
    </message>
    <message>
        <source>Memory plan</source>
        <translation>記憶體規劃</translation>
    </message>
    <message>
        <source>Enlarge or Restore</source>
        <translation>放大或還原</translation>
    </message>
    <message>
        <source>&amp;Compare Schedules…</source>
        <translation>比較排程(&amp;C)…</translation>
    </message>
    <message>
        <source>Show in the &amp;Graph</source>
        <translation>在計算圖中顯示(&amp;G)</translation>
    </message>
    <message>
        <source>En&amp;large the Panel</source>
        <translation>放大面板(&amp;L)</translation>
    </message>
    <message>
        <source>The schedule has an error.</source>
        <translation>排程有錯誤。</translation>
    </message>
    <message>
        <source>This kernel could not be compiled.</source>
        <translation>無法編譯此核心函式。</translation>
    </message>
    <message>
        <source>Could not compile the kernel</source>
        <translation>無法編譯核心函式</translation>
    </message>
    <message>
        <source>Compiling…</source>
        <translation>正在編譯…</translation>
    </message>
    <message>
        <source>OpenCL C does not pass through LLVM.</source>
        <translation>OpenCL C 不經過 LLVM。</translation>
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
        <translation>以差異顯示此步驟(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;Hide Steps That Changed Nothing</source>
        <translation>隱藏沒有變更的步驟(&amp;H)</translation>
    </message>
    <message>
        <source>Schedule step or loop pass</source>
        <translation>排程步驟或迴圈最佳化階段</translation>
    </message>
    <message>
        <source>Before the schedule</source>
        <translation>排程之前</translation>
    </message>
    <message>
        <source>Pass: %1</source>
        <translation>最佳化階段：%1</translation>
    </message>
    <message>
        <source>Last step: %1</source>
        <translation>最後一步：%1</translation>
    </message>
    <message>
        <source>Step: %1</source>
        <translation>步驟：%1</translation>
    </message>
    <message>
        <source>%1 (lines: %L2)</source>
        <translation>%1（%L2 行）</translation>
    </message>
    <message>
        <source>%1 (no change)</source>
        <translation>%1（無變更）</translation>
    </message>
    <message>
        <source>The loops can be built only after a later step: %1</source>
        <translation>需要後續步驟才能產生迴圈：%1</translation>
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
        <translation>此模型沒有核心函式。</translation>
    </message>
    <message>
        <source>%1, %2 at offset %L3
Written by call %L4, needed until call %L5</source>
        <translation>%1，%2，位移 %L3
由第 %L4 次呼叫寫入，使用至第 %L5 次呼叫</translation>
    </message>
    <message>
        <source>Arena: %1. The line is what is in use, at most %2.</source>
        <translation>記憶體集區：%1。折線為使用量，最多 %2。</translation>
    </message>
    <message>
        <source>Kernel calls, in order</source>
        <translation>核心函式呼叫順序</translation>
    </message>
</context>
<context>
    <name>hone::RooflineChart</name>
    <message>
        <source>%L1 GFLOPS at %L2 FLOPs per byte
%L3% of the time</source>
        <translation>%L1 GFLOPS，每位元組 %L2 FLOPs
占總耗時的 %L3%</translation>
    </message>
    <message>
        <source>Memory, %L1 GB/s</source>
        <translation>記憶體，%L1 GB/s</translation>
    </message>
    <message>
        <source>Cache, %L1 GB/s</source>
        <translation>快取，%L1 GB/s</translation>
    </message>
    <message>
        <source>GFLOPS, of a peak of %L1. Larger marks take more time; filled ones are tuned.</source>
        <translation>GFLOPS，峰值為 %L1。圓越大耗時越多；實心表示已調校。</translation>
    </message>
    <message>
        <source>FLOPs per byte of arguments</source>
        <translation>每位元組引數的 FLOPs</translation>
    </message>
</context>
<context>
    <name>hone::ScheduleComparison</name>
    <message>
        <source>Left schedule</source>
        <translation>左側排程</translation>
    </message>
    <message>
        <source>Right schedule</source>
        <translation>右側排程</translation>
    </message>
    <message>
        <source>Compare Schedules of %1</source>
        <translation>比較 %1 的排程</translation>
    </message>
    <message>
        <source>Level</source>
        <translation>層級</translation>
    </message>
    <message>
        <source>Schedule</source>
        <translation>排程</translation>
    </message>
    <message>
        <source>Loop IR, as scheduled</source>
        <translation>迴圈 IR（排程後）</translation>
    </message>
    <message>
        <source>Loop IR, after the passes</source>
        <translation>迴圈 IR（最佳化階段之後）</translation>
    </message>
    <message>
        <source>LLVM IR</source>
        <translation>LLVM IR</translation>
    </message>
    <message>
        <source>Assembly</source>
        <translation>組合語言</translation>
    </message>
    <message>
        <source>Reading the records…</source>
        <translation>正在讀取調校紀錄…</translation>
    </message>
    <message>
        <source>Previous Difference</source>
        <translation>上一處差異</translation>
    </message>
    <message>
        <source>Next Difference</source>
        <translation>下一處差異</translation>
    </message>
    <message>
        <source>They are the same.</source>
        <translation>兩者相同。</translation>
    </message>
    <message>
        <source>Differences: %L1</source>
        <translation>差異：%L1 處</translation>
    </message>
    <message>
        <source>Default</source>
        <translation>預設</translation>
    </message>
    <message>
        <source>Best: run %1, %L2× the default&apos;s speed</source>
        <translation>最佳：執行 %1，速度為預設排程的 %L2 倍</translation>
    </message>
    <message>
        <source>Run %1, this kernel&apos;s trial %L2: %3</source>
        <translation>執行 %1，此核心函式的第 %L2 次試驗：%3</translation>
    </message>
    <message>
        <source>failed</source>
        <translation>失敗</translation>
    </message>
    <message>
        <source>Could not read the trials: %1</source>
        <translation>無法讀取試驗：%1</translation>
    </message>
    <message>
        <source>Kept for export</source>
        <translation>已保留供匯出</translation>
    </message>
    <message>
        <source>In the editor</source>
        <translation>編輯器中的排程</translation>
    </message>
    <message>
        <source>Compiling…</source>
        <translation>正在編譯…</translation>
    </message>
</context>
<context>
    <name>hone::SchedulePanel</name>
    <message>
        <source>Check and &amp;Time</source>
        <translation>檢查並計時(&amp;T)</translation>
    </message>
    <message>
        <source>&amp;Keep for Export</source>
        <translation>保留供匯出(&amp;K)</translation>
    </message>
    <message>
        <source>Tune &amp;Open Factors</source>
        <translation>調校待定因數(&amp;O)</translation>
    </message>
    <message>
        <source>&amp;Revert the Edit</source>
        <translation>還原編輯(&amp;R)</translation>
    </message>
    <message>
        <source>Stop &amp;Using the Kept Schedule</source>
        <translation>停用已保留的排程(&amp;U)</translation>
    </message>
    <message>
        <source>Keep</source>
        <translation>保留</translation>
    </message>
    <message>
        <source>Tune</source>
        <translation>調校</translation>
    </message>
    <message>
        <source>Revert</source>
        <translation>還原</translation>
    </message>
    <message>
        <source>Timing the schedule</source>
        <translation>正在為排程計時</translation>
    </message>
    <message>
        <source>Could not time the schedule</source>
        <translation>無法為排程計時</translation>
    </message>
    <message>
        <source>Timing was stopped.</source>
        <translation>計時已停止。</translation>
    </message>
    <message>
        <source>Checking and timing…</source>
        <translation>正在檢查並計時…</translation>
    </message>
    <message>
        <source>Schedule (edited)</source>
        <translation>排程（已編輯）</translation>
    </message>
    <message>
        <source>Schedule (%1)</source>
        <translation>排程（%1）</translation>
    </message>
    <message>
        <source>Schedule</source>
        <translation>排程</translation>
    </message>
    <message>
        <source>Schedule (kept)</source>
        <translation>排程（已保留）</translation>
    </message>
    <message>
        <source>Schedule (tuned)</source>
        <translation>排程（已調校）</translation>
    </message>
    <message>
        <source>Schedule (default)</source>
        <translation>排程（預設）</translation>
    </message>
    <message>
        <source>Line %1: %2</source>
        <translation>第 %1 行：%2</translation>
    </message>
    <message>
        <source>The listings show a first guess at the open factors.</source>
        <translation>程式碼中的待定因數採用初始估計值。</translation>
    </message>
    <message>
        <source>Export does not use this until you keep it.</source>
        <translation>保留後，匯出才會使用此排程。</translation>
    </message>
    <message>
        <source>Write ? for a size to tune it.</source>
        <translation>把大小寫成 ? 即可加以調校。</translation>
    </message>
    <message>
        <source>When tuning ends, Revert shows the best schedule.</source>
        <translation>調校結束後，按「還原」可檢視最佳排程。</translation>
    </message>
    <message>
        <source>Correct. %1, %L2 GFLOPS: %L3× the speed of the default (%4).</source>
        <translation>結果正確。%1，%L2 GFLOPS：速度為預設排程（%4）的 %L3 倍。</translation>
    </message>
    <message>
        <source>The schedule in use takes %1.</source>
        <translation>目前使用的排程耗時 %1。</translation>
    </message>
    <message>
        <source>Wrong result: %1</source>
        <translation>結果錯誤：%1</translation>
    </message>
    <message>
        <source>It did not run: %1</source>
        <translation>未能執行：%1</translation>
    </message>
    <message>
        <source>Export will use this schedule.</source>
        <translation>匯出將使用此排程。</translation>
    </message>
    <message>
        <source>Check</source>
        <translation>檢查</translation>
    </message>
    <message>
        <source>Schedule (predicted)</source>
        <translation>排程（預測）</translation>
    </message>
    <message>
        <source>Set-&amp;Aside Schedules…</source>
        <translation>擱置的排程(&amp;A)…</translation>
    </message>
    <message>
        <source>Your schedule for %1 was set aside</source>
        <translation>您為 %1 撰寫的排程已擱置</translation>
    </message>
    <message>
        <source>Kernels &gt; Set-Aside Schedules brings it back.</source>
        <translation>可在「核心函式 &gt; 擱置的排程」中取回。</translation>
    </message>
</context>
<context>
    <name>hone::SetAsideDialog</name>
    <message>
        <source>Set-Aside Schedules</source>
        <translation>擱置的排程</translation>
    </message>
    <message>
        <source>Move to the Editor</source>
        <translation>移到編輯器</translation>
    </message>
    <message>
        <source>It becomes the draft of the kernel that is shown, whose own draft is set aside.</source>
        <translation>它將成為目前核心函式的草稿，該核心函式原有的草稿則被擱置。</translation>
    </message>
    <message>
        <source>Delete</source>
        <translation>刪除</translation>
    </message>
    <message>
        <source>%1: it made way for another schedule</source>
        <translation>%1：已讓位給另一個排程</translation>
    </message>
    <message>
        <source>%1: a draft for a kernel that the model now lacks</source>
        <translation>%1：草稿，模型中已沒有該核心函式</translation>
    </message>
    <message>
        <source>%1: kept for a kernel that the model now lacks</source>
        <translation>%1：已保留，但模型中已沒有該核心函式</translation>
    </message>
    <message>
        <source>A schedule of yours waits here if another takes its place in the editor, or if its kernel is gone.</source>
        <translation>您的排程若在編輯器中被另一個排程取代，或其核心函式已不存在，就會存放在這裡。</translation>
    </message>
</context>
</TS>
