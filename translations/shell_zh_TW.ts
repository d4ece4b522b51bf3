<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_TW">
<context>
    <name>Help</name>
    <message>
        <source>Command</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>Keys</source>
        <translation>按鍵</translation>
    </message>
    <message>
        <source>Keyboard Shortcuts</source>
        <translation>鍵盤快速鍵</translation>
    </message>
    <message>
        <source>About Hone</source>
        <translation>關於 Hone</translation>
    </message>
    <message>
        <source>Compiles ONNX models to self-contained, tuned libraries.
Free software under the GNU GPL, version 3 or later.</source>
        <translation>將 ONNX 模型編譯為經過調校的獨立函式庫。
本程式是自由軟體，採用 GNU GPL 第 3 版或更新版本授權。</translation>
    </message>
    <message>
        <source>The Chinese translations were made by a language model, and no native speaker has reviewed them. The compiler&apos;s own messages are in English.</source>
        <translation>中文翻譯由語言模型產生，未經母語人士審閱。編譯器本身的訊息仍為英文。</translation>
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
        <translation>純量</translation>
    </message>
</context>
<context>
    <name>hone::Banner</name>
    <message>
        <source>Copy</source>
        <translation>複製</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>關閉</translation>
    </message>
    <message>
        <source>%1. This is a fault in Hone; please report it.</source>
        <translation>%1。這是 Hone 本身的錯誤，請回報。</translation>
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
        <translation>之後</translation>
    </message>
</context>
<context>
    <name>hone::Dock</name>
    <message>
        <source>Close Panel</source>
        <translation>關閉面板</translation>
    </message>
</context>
<context>
    <name>hone::Document</name>
    <message>
        <source>Opening</source>
        <translation>正在開啟</translation>
    </message>
    <message>
        <source>Measuring kernels</source>
        <translation>正在量測核心函式</translation>
    </message>
    <message>
        <source>Could not measure the kernels</source>
        <translation>無法量測核心函式</translation>
    </message>
    <message>
        <source>Could not change the target</source>
        <translation>無法變更目標</translation>
    </message>
    <message>
        <source>Opened %1. Distinct kernels: %2</source>
        <translation>已開啟 %1。相異的核心函式：%2</translation>
    </message>
</context>
<context>
    <name>hone::FileField</name>
    <message>
        <source>Browse…</source>
        <translation>瀏覽…</translation>
    </message>
    <message>
        <source>All files (*)</source>
        <translation>所有檔案 (*)</translation>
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
        <translation>新增…</translation>
    </message>
    <message>
        <source>All files (*)</source>
        <translation>所有檔案 (*)</translation>
    </message>
</context>
<context>
    <name>hone::Files</name>
    <message>
        <source>Saving</source>
        <translation>正在儲存</translation>
    </message>
    <message>
        <source>Could not save the project</source>
        <translation>無法儲存專案</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>開啟</translation>
    </message>
    <message>
        <source>Could not open %1</source>
        <translation>無法開啟 %1</translation>
    </message>
    <message>
        <source>Save Project</source>
        <translation>儲存專案</translation>
    </message>
    <message>
        <source>Hone projects (*.hone)</source>
        <translation>Hone 專案 (*.hone)</translation>
    </message>
    <message>
        <source>Saved %1</source>
        <translation>已儲存 %1</translation>
    </message>
    <message>
        <source>Save the changes to %1?</source>
        <translation>要儲存對 %1 的變更嗎？</translation>
    </message>
    <message>
        <source>Hone needs to know more about this model&apos;s shapes, so check these.</source>
        <translation>Hone 需要此模型形狀的更多資訊，請核對以下各項。</translation>
    </message>
    <message>
        <source>Models and projects (*.onnx *.cfg *.hk *.hone);;All files (*)</source>
        <translation>模型與專案 (*.onnx *.cfg *.hk *.hone);;所有檔案 (*)</translation>
    </message>
    <message>
        <source>Changes that were never saved have been restored</source>
        <translation>已復原未儲存的變更</translation>
    </message>
    <message>
        <source>Save the project to keep them, or close it and discard them.</source>
        <translation>儲存專案可保留這些變更，也可以關閉專案並捨棄它們。</translation>
    </message>
    <message>
        <source>This project had unsaved changes, and its file has changed since</source>
        <translation>此專案有未儲存的變更，而其檔案之後已被修改</translation>
    </message>
    <message>
        <source>The file&apos;s settings are in use. Any other drafts and schedules of yours are in Kernels &gt; Set-Aside Schedules.</source>
        <translation>已採用檔案中的設定。您的其他草稿與排程可在「核心函式 &gt; 擱置的排程」中找到。</translation>
    </message>
    <message>
        <source>%1 already exists. Replace it?</source>
        <translation>%1 已存在。要取代嗎？</translation>
    </message>
    <message>
        <source>Replace</source>
        <translation>取代</translation>
    </message>
    <message>
        <source>This job has not ended. Stop it, and lose its result?</source>
        <translation>此工作尚未結束。要停止它並捨棄其結果嗎？</translation>
    </message>
    <message>
        <source>Stop It</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Save your draft schedules for %1 in a project?</source>
        <translation>要將 %1 的排程草稿儲存到專案中嗎？</translation>
    </message>
    <message>
        <source>Another window or program has changed %1. Replace it, and lose those changes?</source>
        <translation>另一個視窗或程式變更了 %1。要取代它並捨棄那些變更嗎？</translation>
    </message>
</context>
<context>
    <name>hone::Job</name>
    <message>
        <source>There is not enough memory.</source>
        <translation>記憶體不足。</translation>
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
        <translation>日誌</translation>
    </message>
    <message>
        <source>Clear</source>
        <translation>清除</translation>
    </message>
</context>
<context>
    <name>hone::MainWindow</name>
    <message>
        <source>&amp;Graph</source>
        <translation>計算圖(&amp;G)</translation>
    </message>
    <message>
        <source>&amp;Kernels</source>
        <translation>核心函式(&amp;K)</translation>
    </message>
    <message>
        <source>&amp;Tuning</source>
        <translation>調校(&amp;T)</translation>
    </message>
    <message>
        <source>Pro&amp;blems</source>
        <translation>問題(&amp;B)</translation>
    </message>
    <message>
        <source>L&amp;og</source>
        <translation>日誌(&amp;O)</translation>
    </message>
    <message>
        <source>%1 has changed on disk</source>
        <translation>磁碟上的 %1 已變更</translation>
    </message>
    <message>
        <source>Reloading keeps the tuning records, and stops any running job.</source>
        <translation>重新載入會保留調校紀錄，並停止進行中的工作。</translation>
    </message>
    <message>
        <source>&amp;Open…</source>
        <translation>開啟(&amp;O)…</translation>
    </message>
    <message>
        <source>&amp;Reload</source>
        <translation>重新載入(&amp;R)</translation>
    </message>
    <message>
        <source>&amp;Close</source>
        <translation>關閉(&amp;C)</translation>
    </message>
    <message>
        <source>&amp;Save Project</source>
        <translation>儲存專案(&amp;S)</translation>
    </message>
    <message>
        <source>Save Project &amp;As…</source>
        <translation>另存專案(&amp;A)…</translation>
    </message>
    <message>
        <source>Model Se&amp;ttings…</source>
        <translation>模型設定(&amp;T)…</translation>
    </message>
    <message>
        <source>Change Settings…</source>
        <translation>變更設定…</translation>
    </message>
    <message>
        <source>&amp;Run Model…</source>
        <translation>執行模型(&amp;R)…</translation>
    </message>
    <message>
        <source>&amp;Measure Kernel Times</source>
        <translation>量測核心函式耗時(&amp;M)</translation>
    </message>
    <message>
        <source>&amp;Export Library…</source>
        <translation>匯出函式庫(&amp;E)…</translation>
    </message>
    <message>
        <source>&amp;File</source>
        <translation>檔案(&amp;F)</translation>
    </message>
    <message>
        <source>Open Rece&amp;nt</source>
        <translation>最近開啟(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Quit</source>
        <translation>結束(&amp;Q)</translation>
    </message>
    <message>
        <source>Clear List</source>
        <translation>清除清單</translation>
    </message>
    <message>
        <source>&amp;View</source>
        <translation>檢視(&amp;V)</translation>
    </message>
    <message>
        <source>&amp;Panels</source>
        <translation>面板(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Next Panel</source>
        <translation>下一個面板(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Reset Layout</source>
        <translation>重設版面配置(&amp;R)</translation>
    </message>
    <message>
        <source>T&amp;heme</source>
        <translation>佈景主題(&amp;H)</translation>
    </message>
    <message>
        <source>&amp;Light</source>
        <translation>淺色(&amp;L)</translation>
    </message>
    <message>
        <source>&amp;Dark</source>
        <translation>深色(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;Language</source>
        <translation>語言 / &amp;Language</translation>
    </message>
    <message>
        <source>As the System</source>
        <translation>依照系統</translation>
    </message>
    <message>
        <source>The language changes the next time Hone starts</source>
        <translation>語言將於 Hone 下次啟動時變更</translation>
    </message>
    <message>
        <source>&amp;Run</source>
        <translation>執行(&amp;R)</translation>
    </message>
    <message>
        <source>Stop &amp;All Jobs</source>
        <translation>停止所有工作(&amp;A)</translation>
    </message>
    <message>
        <source>&amp;Help</source>
        <translation>說明(&amp;H)</translation>
    </message>
    <message>
        <source>&amp;Keyboard Shortcuts</source>
        <translation>鍵盤快速鍵(&amp;K)</translation>
    </message>
    <message>
        <source>&amp;About Hone</source>
        <translation>關於 Hone(&amp;A)</translation>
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
        <translation>類型</translation>
    </message>
    <message>
        <source>Problem</source>
        <translation>問題</translation>
    </message>
    <message>
        <source>Node</source>
        <translation>節點</translation>
    </message>
    <message>
        <source>Details</source>
        <translation>詳細資訊</translation>
    </message>
    <message>
        <source>Error</source>
        <translation>錯誤</translation>
    </message>
    <message>
        <source>Warning</source>
        <translation>警告</translation>
    </message>
    <message>
        <source>No problems.</source>
        <translation>沒有問題。</translation>
    </message>
    <message>
        <source>Problems</source>
        <translation>問題</translation>
    </message>
    <message>
        <source>Copy All</source>
        <translation>全部複製</translation>
    </message>
    <message>
        <source>Clear</source>
        <translation>清除</translation>
    </message>
</context>
<context>
    <name>hone::ScheduleChoices</name>
    <message>
        <source>Could not choose the schedules</source>
        <translation>無法選擇排程</translation>
    </message>
    <message>
        <source>An edited schedule is not used</source>
        <translation>有一個編輯過的排程未被使用</translation>
    </message>
    <message>
        <source>Could not use the tuning records</source>
        <translation>無法使用調校紀錄</translation>
    </message>
    <message>
        <source>The model runs in float</source>
        <translation>模型以浮點執行</translation>
    </message>
    <message>
        <source>It was calibrated with other weights. Quantise it again.</source>
        <translation>校準時使用的是其他權重，請重新量化。</translation>
    </message>
    <message>
        <source>A draft has no kernel</source>
        <translation>有草稿沒有對應的核心函式</translation>
    </message>
    <message>
        <source>The model has no kernel named %1. Kernels &gt; Set-Aside Schedules has the text.</source>
        <translation>模型中沒有名為 %1 的核心函式。草稿內容請見「核心函式 &gt; 擱置的排程」。</translation>
    </message>
    <message>
        <source>The size limit cannot be met</source>
        <translation>無法滿足大小上限</translation>
    </message>
    <message>
        <source>A graph choice is not used</source>
        <translation>有一項圖選擇未被使用</translation>
    </message>
</context>
<context>
    <name>hone::SettingsDialog</name>
    <message>
        <source>Settings for %1</source>
        <translation>%1 的設定</translation>
    </message>
    <message>
        <source>Every core (%L1)</source>
        <translation>所有核心（%L1）</translation>
    </message>
    <message>
        <source>Machine</source>
        <translation>機器</translation>
    </message>
    <message>
        <source>&amp;Target</source>
        <translation>目標(&amp;T)</translation>
    </message>
    <message>
        <source>T&amp;hreads</source>
        <translation>執行緒(&amp;H)</translation>
    </message>
    <message>
        <source>&amp;Outputs</source>
        <translation>輸出(&amp;O)</translation>
    </message>
    <message>
        <source>&amp;Weights</source>
        <translation>權重(&amp;W)</translation>
    </message>
    <message>
        <source>Looking for the device…</source>
        <translation>正在尋找裝置…</translation>
    </message>
    <message>
        <source>This machine has %1.</source>
        <translation>本機裝有 %1。</translation>
    </message>
    <message>
        <source>You can export for it, but not run or tune here: %1</source>
        <translation>可以為它匯出，但無法在本機執行或調校：%1</translation>
    </message>
    <message>
        <source>Hone&apos;s CUDA back end has not yet run on hardware.</source>
        <translation>Hone 的 CUDA 後端尚未在實際硬體上執行過。</translation>
    </message>
    <message>
        <source>&amp;Batch norm</source>
        <translation>批次正規化(&amp;B)</translation>
    </message>
    <message>
        <source>&amp;Samples</source>
        <translation>樣本(&amp;S)</translation>
    </message>
    <message>
        <source>Inner i&amp;nputs</source>
        <translation>內部輸入(&amp;N)</translation>
    </message>
</context>
<context>
    <name>hone::ShapeRows</name>
    <message>
        <source>Typical shapes</source>
        <translation>典型形狀</translation>
    </message>
    <message>
        <source>The library takes any size of an open dimension, and is planned for these.</source>
        <translation>函式庫接受未定維度的任意大小，並依這些形狀規劃。</translation>
    </message>
    <message>
        <source>%1, guessed</source>
        <translation>%1，推測值</translation>
    </message>
    <message>
        <source>%1, from the first sample</source>
        <translation>%1，取自第一個樣本</translation>
    </message>
    <message>
        <source>Dimensions</source>
        <translation>維度</translation>
    </message>
    <message>
        <source>The library is planned for these sizes, and takes any other unless you fix one.</source>
        <translation>函式庫依這些大小規劃；未固定的維度也接受其他大小。</translation>
    </message>
    <message>
        <source>Fixed</source>
        <translation>固定</translation>
    </message>
    <message>
        <source>Input shapes</source>
        <translation>輸入形狀</translation>
    </message>
    <message>
        <source>Write sizes as 1 × 3 × 224 × 224, with ? to leave one open. An empty field keeps the file&apos;s shape.</source>
        <translation>尺寸寫作 1 × 3 × 224 × 224，用 ? 表示不固定。留空則沿用檔案中的形狀。</translation>
    </message>
    <message>
        <source>Show All %L1 Inputs</source>
        <translation>顯示全部 %L1 個輸入</translation>
    </message>
    <message>
        <source>%1: &quot;%2&quot; is not a size.</source>
        <translation>%1：「%2」不是有效的大小。</translation>
    </message>
    <message>
        <source>%1: &quot;%2&quot; is not a shape.</source>
        <translation>%1：「%2」不是有效的形狀。</translation>
    </message>
</context>
<context>
    <name>hone::StartPage</name>
    <message>
        <source>Step through a model&apos;s passes, tune its kernels, and export a fast library.</source>
        <translation>逐步檢視模型的最佳化階段、調校其核心函式，並匯出高速的函式庫。</translation>
    </message>
    <message>
        <source>Samples</source>
        <translation>範例</translation>
    </message>
    <message>
        <source>Recent</source>
        <translation>最近開啟</translation>
    </message>
    <message>
        <source>Small image classifier</source>
        <translation>小型影像分類器</translation>
    </message>
    <message>
        <source>A network with work for every graph pass</source>
        <translation>每個最佳化階段都派得上用場的網路</translation>
    </message>
    <message>
        <source>Matrix product</source>
        <translation>矩陣乘法</translation>
    </message>
    <message>
        <source>One kernel, for trying schedules of your own</source>
        <translation>單一核心函式，適合嘗試自己撰寫的排程</translation>
    </message>
    <message>
        <source>3×3 convolution</source>
        <translation>3×3 卷積</translation>
    </message>
    <message>
        <source>One kernel, for comparing cost models</source>
        <translation>單一核心函式，適合比較成本模型</translation>
    </message>
    <message>
        <source>Models and projects that you open will be listed here.</source>
        <translation>開啟過的模型與專案將列在這裡。</translation>
    </message>
    <message>
        <source>or drop an .onnx, .cfg, .hk or .hone file on this window</source>
        <translation>或將 .onnx、.cfg、.hk 或 .hone 檔案拖放到此視窗</translation>
    </message>
    <message>
        <source>Box blur</source>
        <translation>方框模糊</translation>
    </message>
    <message>
        <source>One of ten loop programs, for comparing searches</source>
        <translation>十個迴圈程式之一，用於比較各種搜尋</translation>
    </message>
</context>
<context>
    <name>hone::StatusBar</name>
    <message>
        <source>Kernels tuned: %L1 of %L2</source>
        <translation>已調校核心函式：%L1 / %L2</translation>
    </message>
    <message>
        <source>FLOPs: %1</source>
        <translation>浮點運算量：%1</translation>
    </message>
    <message>
        <source>Target: %1</source>
        <translation>目標：%1</translation>
    </message>
    <message>
        <source>Threads: %L1</source>
        <translation>執行緒：%L1</translation>
    </message>
    <message>
        <source>Passes off: %L1</source>
        <translation>已停用的最佳化階段：%L1</translation>
    </message>
    <message>
        <source>Edited schedules: %L1</source>
        <translation>編輯過的排程：%L1</translation>
    </message>
    <message>
        <source>Problems: %L1</source>
        <translation>問題：%L1</translation>
    </message>
    <message>
        <source>Batch norm: YOLOv4 fork</source>
        <translation>批次正規化：YOLOv4 分支</translation>
    </message>
    <message>
        <source>Batch norm: original Darknet</source>
        <translation>批次正規化：原版 Darknet</translation>
    </message>
    <message>
        <source>Planned for %1 (given)</source>
        <translation>依 %1 規劃（指定）</translation>
    </message>
    <message>
        <source>Planned for %1 (guessed)</source>
        <translation>依 %1 規劃（推測）</translation>
    </message>
    <message>
        <source>Planned for %1 (partly guessed)</source>
        <translation>依 %1 規劃（部分為推測）</translation>
    </message>
    <message>
        <source>%1, and %2 more</source>
        <translation>%1，另有 %2 組</translation>
    </message>
</context>
<context>
    <name>main</name>
    <message>
        <source>Inspect, tune and export an ONNX model.</source>
        <translation>檢視、調校並匯出 ONNX 模型。</translation>
    </message>
    <message>
        <source>An .onnx model, a Darknet .cfg, an .hk kernel or a .hone project.</source>
        <translation>.onnx 模型、Darknet .cfg、.hk 核心函式或 .hone 專案。</translation>
    </message>
</context>
</TS>
