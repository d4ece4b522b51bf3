<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_TW">
<context>
    <name>hone::ExportDialog</name>
    <message>
        <source>Exporting</source>
        <translation>正在匯出</translation>
    </message>
    <message>
        <source>The export failed</source>
        <translation>匯出失敗</translation>
    </message>
    <message>
        <source>Export Library</source>
        <translation>匯出函式庫</translation>
    </message>
    <message>
        <source>Writes a self-contained library and its C header. Its size, latency and needs appear here.</source>
        <translation>產生獨立的函式庫及其 C 標頭檔。它的大小、延遲和執行需求會顯示在這裡。</translation>
    </message>
    <message>
        <source>Copy the Command</source>
        <translation>複製指令</translation>
    </message>
    <message>
        <source>The same from the command line</source>
        <translation>等效的指令</translation>
    </message>
    <message>
        <source>Replace</source>
        <translation>取代</translation>
    </message>
    <message>
        <source>Export</source>
        <translation>匯出</translation>
    </message>
    <message>
        <source>The prefix must be a C identifier: letters, digits and underscores, and no digit first.</source>
        <translation>前綴必須是 C 識別字：只含字母、數字和底線，且不以數字開頭。</translation>
    </message>
    <message>
        <source>Give the library a file name.</source>
        <translation>請為函式庫指定檔名。</translation>
    </message>
    <message>
        <source>The library failed its check, and was not exported</source>
        <translation>函式庫未通過檢查，沒有匯出</translation>
    </message>
    <message>
        <source>Exported %1, with %2 of %3 kernels tuned</source>
        <translation>已匯出 %1，%3 個核心函式中有 %2 個已調校</translation>
    </message>
</context>
<context>
    <name>hone::ExportForm</name>
    <message>
        <source>Library</source>
        <translation>函式庫</translation>
    </message>
    <message>
        <source>Shared libraries (*.so)</source>
        <translation>共用函式庫 (*.so)</translation>
    </message>
    <message>
        <source>Tuning run</source>
        <translation>調校執行</translation>
    </message>
    <message>
        <source>None yet</source>
        <translation>尚無</translation>
    </message>
    <message>
        <source>The best of all runs</source>
        <translation>所有執行中的最佳結果</translation>
    </message>
    <message>
        <source>trials: %1</source>
        <translation>試驗：%1</translation>
    </message>
    <message>
        <source>Run %1</source>
        <translation>執行 %1</translation>
    </message>
    <message>
        <source>Exporting replaces %1.</source>
        <translation>匯出會取代 %1。</translation>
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
        <translation>預期延遲</translation>
    </message>
    <message>
        <source>Kernels tuned</source>
        <translation>已調校核心函式</translation>
    </message>
    <message>
        <source>CPU features</source>
        <translation>CPU 功能</translation>
    </message>
    <message>
        <source>System</source>
        <translation>系統</translation>
    </message>
    <message>
        <source>Files</source>
        <translation>檔案</translation>
    </message>
    <message>
        <source>Exported. It agrees with the unoptimised graph</source>
        <translation>已匯出，結果與未最佳化的計算圖一致</translation>
    </message>
    <message>
        <source>Exported without a check</source>
        <translation>已匯出，未經檢查</translation>
    </message>
    <message>
        <source>This machine cannot run the target.</source>
        <translation>本機無法執行該目標。</translation>
    </message>
    <message>
        <source>%1 working memory</source>
        <translation>工作記憶體 %1</translation>
    </message>
    <message>
        <source>Here, threads: %1</source>
        <translation>本機，執行緒：%1</translation>
    </message>
    <message>
        <source>Not measured</source>
        <translation>未量測</translation>
    </message>
    <message>
        <source>Edited: %1</source>
        <translation>已編輯：%1</translation>
    </message>
    <message>
        <source>Only the architecture&apos;s base</source>
        <translation>僅需該架構的基本指令集</translation>
    </message>
    <message>
        <source>glibc %1 or later (%2)</source>
        <translation>glibc %1 或更新版本（%2）</translation>
    </message>
    <message>
        <source>The earlier %1 may have been edited, so it was kept as %2</source>
        <translation>原有的 %1 可能已被編輯，因此已保留為 %2</translation>
    </message>
    <message>
        <source>Not exported: it differs from the unoptimised graph</source>
        <translation>未匯出：結果與未最佳化的計算圖不一致</translation>
    </message>
    <message>
        <source>Predicted: %1</source>
        <translation>預測：%1</translation>
    </message>
    <message>
        <source>%1 working memory
%2 prepared weights</source>
        <translation>工作記憶體 %1
預先處理的權重 %2</translation>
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
        <translation>關閉</translation>
    </message>
    <message>
        <source>Stopping…</source>
        <translation>正在停止…</translation>
    </message>
    <message>
        <source>Available once the job that is timing code has ended.</source>
        <translation>正在計時的工作結束後即可使用。</translation>
    </message>
</context>
<context>
    <name>hone::LayersModel</name>
    <message>
        <source>Layer</source>
        <translation>層</translation>
    </message>
    <message>
        <source>SNR (dB)</source>
        <translation>訊噪比（dB）</translation>
    </message>
    <message>
        <source>Float</source>
        <translation>浮點</translation>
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
        <translation>執行型別</translation>
    </message>
    <message>
        <source>%1, with inputs from %L2 to %L3</source>
        <translation>%1，輸入範圍為 %L2 至 %L3</translation>
    </message>
    <message>
        <source>Float: faster</source>
        <translation>浮點：較快</translation>
    </message>
    <message>
        <source>Float: more accurate</source>
        <translation>浮點：較準確</translation>
    </message>
    <message>
        <source>Float: your choice</source>
        <translation>浮點：由您指定</translation>
    </message>
</context>
<context>
    <name>hone::OutputsModel</name>
    <message>
        <source>Output</source>
        <translation>輸出</translation>
    </message>
    <message>
        <source>Shape</source>
        <translation>形狀</translation>
    </message>
    <message>
        <source>Check</source>
        <translation>檢查</translation>
    </message>
    <message>
        <source>First values</source>
        <translation>前幾個值</translation>
    </message>
    <message>
        <source>Not compared</source>
        <translation>未比較</translation>
    </message>
    <message>
        <source>Agrees</source>
        <translation>一致</translation>
    </message>
    <message>
        <source>%1 differ</source>
        <translation>%1 個不一致</translation>
    </message>
    <message>
        <source>The largest error is %1.</source>
        <translation>最大誤差為 %1。</translation>
    </message>
</context>
<context>
    <name>hone::PictureInput</name>
    <message>
        <source>%1 cannot be read as a picture: %2</source>
        <translation>無法將 %1 當作圖片讀取：%2</translation>
    </message>
</context>
<context>
    <name>hone::PrecisionCurve</name>
    <message>
        <source>Speed against error</source>
        <translation>速度與誤差</translation>
    </message>
    <message>
        <source>Largest relative error on the samples</source>
        <translation>樣本上的最大相對誤差</translation>
    </message>
    <message>
        <source>Speed over float32</source>
        <translation>相對 float32 的速度</translation>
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
        <translation>正在量測各層的誤差與耗時</translation>
    </message>
    <message>
        <source>Go Back to Float</source>
        <translation>還原為浮點</translation>
    </message>
    <message>
        <source>Use This Build</source>
        <translation>使用此組建</translation>
    </message>
    <message>
        <source>Precision</source>
        <translation>精度</translation>
    </message>
    <message>
        <source>Measure</source>
        <translation>量測</translation>
    </message>
    <message>
        <source>A curve of speed against error appears here, with each layer&apos;s precision.</source>
        <translation>這裡會顯示速度與誤差的曲線，以及各層的精度。</translation>
    </message>
    <message>
        <source>Calibrated Int8…</source>
        <translation>校準的 Int8…</translation>
    </message>
    <message>
        <source>Keeps tensors in 8 bits from layer to layer. It is often faster still, and has no bound.</source>
        <translation>張量在層與層之間保持 8 位元。通常更快，但誤差沒有上限。</translation>
    </message>
    <message>
        <source>Add samples: .npz or .npy files of real inputs.</source>
        <translation>請加入樣本：含真實輸入的 .npz 或 .npy 檔案。</translation>
    </message>
    <message>
        <source>Model Settings lowers the open model to %1.</source>
        <translation>「模型設定」已把目前的模型降為 %1。</translation>
    </message>
    <message>
        <source>Layers of the open model that are lowered: %L1</source>
        <translation>目前模型中已降低精度的層：%L1</translation>
    </message>
    <message>
        <source>%L1 of %L2 layers are lowered.</source>
        <translation>%L2 層中有 %L1 層降低了精度。</translation>
    </message>
    <message>
        <source>These figures were measured with other settings. Measure again for the present ones.</source>
        <translation>這些數據是在其他設定下測得的。請依目前的設定重新量測。</translation>
    </message>
    <message>
        <source>Measure again to learn the error and the time with your own choices.</source>
        <translation>重新量測，即可得知依您的選擇時的誤差與耗時。</translation>
    </message>
    <message>
        <source>The model takes %1, at %L2× its float32 speed, with an error of %L3.</source>
        <translation>模型耗時 %1，速度是 float32 的 %L2 倍，誤差為 %L3。</translation>
    </message>
    <message>
        <source>Its top class is float32&apos;s on %L1% of the samples.</source>
        <translation>在 %L1% 的樣本上，得分最高的類別與 float32 相同。</translation>
    </message>
    <message>
        <source>That is over your bound.</source>
        <translation>這超出了您的上限。</translation>
    </message>
    <message>
        <source>That leaves too little margin for other inputs.</source>
        <translation>這給其他輸入留下的餘裕太小。</translation>
    </message>
    <message>
        <source>The samples are too few to trust: add some, up to %L1 or more.</source>
        <translation>樣本太少，結果不可靠：請加到至少 %L1 個。</translation>
    </message>
</context>
<context>
    <name>hone::PrecisionLayersModel</name>
    <message>
        <source>Layer</source>
        <translation>層</translation>
    </message>
    <message>
        <source>Runs in</source>
        <translation>執行型別</translation>
    </message>
    <message>
        <source>Effect on outputs</source>
        <translation>對輸出的影響</translation>
    </message>
    <message>
        <source>Float</source>
        <translation>浮點</translation>
    </message>
    <message>
        <source>Chosen</source>
        <translation>所選</translation>
    </message>
    <message>
        <source>Speed-up</source>
        <translation>加速比</translation>
    </message>
    <message>
        <source>It leads to a decision, such as a length, that later layers follow.</source>
        <translation>它會得出長度之類的決定，後面的層依此計算。</translation>
    </message>
    <message>
        <source>Double-click to change it.</source>
        <translation>按兩下即可變更。</translation>
    </message>
</context>
<context>
    <name>hone::QuantizeDialog</name>
    <message>
        <source>Calibrating and timing</source>
        <translation>正在校準與計時</translation>
    </message>
    <message>
        <source>Go Back to Float</source>
        <translation>還原為浮點</translation>
    </message>
    <message>
        <source>Use These Layers</source>
        <translation>使用這些層</translation>
    </message>
    <message>
        <source>Calibrate</source>
        <translation>校準</translation>
    </message>
    <message>
        <source>Each layer&apos;s signal-to-noise ratio, and its time against float, appear here.</source>
        <translation>各層的訊噪比及其與浮點相比的耗時會顯示在這裡。</translation>
    </message>
    <message>
        <source>Layers of the open model that Hone has quantised: %L1</source>
        <translation>目前模型中已由 Hone 量化的層數：%L1</translation>
    </message>
    <message>
        <source>%L1 of %L2 layers are ticked to run in int8.</source>
        <translation>%L2 層中已勾選 %L1 層以 int8 執行。</translation>
    </message>
    <message>
        <source>Calibrate again to measure the whole model with these layers in float.</source>
        <translation>重新校準，以量測這些層保持浮點時的整個模型。</translation>
    </message>
    <message>
        <source>The outputs&apos; signal-to-noise ratio is %L1 dB.</source>
        <translation>輸出的訊噪比為 %L1 dB。</translation>
    </message>
    <message>
        <source>The model takes %1, and %2 in float.</source>
        <translation>模型耗時 %1，浮點時為 %2。</translation>
    </message>
    <message>
        <source>These figures were measured with other settings. Calibrate again for the present ones.</source>
        <translation>這些數據是在其他設定下量測的。請依目前設定重新校準。</translation>
    </message>
    <message>
        <source>Add a sample: an .npz or .npy file of real inputs.</source>
        <translation>請新增樣本：含真實輸入的 .npz 或 .npy 檔案。</translation>
    </message>
    <message>
        <source>Calibrated Int8</source>
        <translation>校準的 Int8</translation>
    </message>
</context>
<context>
    <name>hone::RunDialog</name>
    <message>
        <source>Running the model</source>
        <translation>正在執行模型</translation>
    </message>
    <message>
        <source>Run Model</source>
        <translation>執行模型</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>執行</translation>
    </message>
    <message>
        <source>The model is compiled as it would be exported. Its times, best classes and outputs appear here.</source>
        <translation>模型會依匯出時的方式編譯。它的耗時、最可能的類別和輸出會顯示在這裡。</translation>
    </message>
    <message>
        <source>The outputs differ from their reference</source>
        <translation>輸出與參考值不一致</translation>
    </message>
    <message>
        <source>Save Outputs</source>
        <translation>儲存輸出</translation>
    </message>
    <message>
        <source>NumPy archives (*.npz)</source>
        <translation>NumPy 封存檔 (*.npz)</translation>
    </message>
    <message>
        <source>Saved the outputs</source>
        <translation>已儲存輸出</translation>
    </message>
</context>
<context>
    <name>hone::RunForm</name>
    <message>
        <source>Picture</source>
        <translation>圖片</translation>
    </message>
    <message>
        <source>Pictures (%1)</source>
        <translation>圖片 (%1)</translation>
    </message>
    <message>
        <source>Stretch to fit</source>
        <translation>延展至合適大小</translation>
    </message>
    <message>
        <source>The picture&apos;s shorter side is scaled to this, and its middle is cut out. 0 stretches it.</source>
        <translation>將圖片的短邊縮放至此大小，再裁出中間部分。0 表示直接延展。</translation>
    </message>
    <message>
        <source>Blue first (BGR)</source>
        <translation>藍色在前（BGR）</translation>
    </message>
    <message>
        <source>Input</source>
        <translation>輸入</translation>
    </message>
    <message>
        <source>File</source>
        <translation>檔案</translation>
    </message>
    <message>
        <source>Size</source>
        <translation>大小</translation>
    </message>
    <message>
        <source>Mean</source>
        <translation>平均值</translation>
    </message>
    <message>
        <source>Deviation</source>
        <translation>標準差</translation>
    </message>
    <message>
        <source>Scaled to each output</source>
        <translation>依各輸出的量級而定</translation>
    </message>
    <message>
        <source>If empty, the relative tolerance times the output&apos;s root mean square.</source>
        <translation>留空時，取相對容許誤差乘以輸出的均方根。</translation>
    </message>
    <message>
        <source>Checks</source>
        <translation>檢查</translation>
    </message>
    <message>
        <source>Relative tolerance</source>
        <translation>相對容許誤差</translation>
    </message>
    <message>
        <source>Absolute tolerance</source>
        <translation>絕對容許誤差</translation>
    </message>
    <message>
        <source>Red</source>
        <translation>紅</translation>
    </message>
    <message>
        <source>Green</source>
        <translation>綠</translation>
    </message>
    <message>
        <source>Blue</source>
        <translation>藍</translation>
    </message>
    <message>
        <source>%1, for pixel values from 0 to 1</source>
        <translation>%1，像素值範圍為 0 到 1</translation>
    </message>
    <message>
        <source>Choose the file to run on.</source>
        <translation>請選擇做為輸入的檔案。</translation>
    </message>
    <message>
        <source>Choose the file of expected outputs.</source>
        <translation>請選擇預期輸出的檔案。</translation>
    </message>
    <message>
        <source>Expected outputs need the inputs that they came from, not random values.</source>
        <translation>預期輸出需要產生它們的輸入，不能使用隨機值。</translation>
    </message>
    <message>
        <source>A tolerance must be a number, and not negative.</source>
        <translation>容許誤差必須是非負數。</translation>
    </message>
    <message>
        <source>Suited to the model&apos;s types</source>
        <translation>依模型的資料型別而定</translation>
    </message>
    <message>
        <source>Add a sample: an .npz or .npy file of real inputs.</source>
        <translation>請新增樣本：含真實輸入的 .npz 或 .npy 檔案。</translation>
    </message>
</context>
<context>
    <name>hone::RunResults</name>
    <message>
        <source>Tuned</source>
        <translation>已調校</translation>
    </message>
    <message>
        <source>Untuned</source>
        <translation>未調校</translation>
    </message>
    <message>
        <source>Speed-up</source>
        <translation>加速比</translation>
    </message>
    <message>
        <source>Save Outputs…</source>
        <translation>儲存輸出…</translation>
    </message>
    <message>
        <source>Agrees with the unoptimised graph</source>
        <translation>與未最佳化的計算圖一致</translation>
    </message>
    <message>
        <source>Agrees with the expected outputs</source>
        <translation>與預期輸出一致</translation>
    </message>
    <message>
        <source>Differs from the unoptimised graph</source>
        <translation>與未最佳化的計算圖不一致</translation>
    </message>
    <message>
        <source>Differs from the expected outputs</source>
        <translation>與預期輸出不一致</translation>
    </message>
    <message>
        <source>best %1</source>
        <translation>最快 %1</translation>
    </message>
    <message>
        <source>Runs: %1, threads: %2</source>
        <translation>次數：%1，執行緒：%2</translation>
    </message>
    <message>
        <source>Only default schedules</source>
        <translation>只有預設排程</translation>
    </message>
    <message>
        <source>Class %1</source>
        <translation>類別 %1</translation>
    </message>
    <message>
        <source>Class %1, score %2</source>
        <translation>類別 %1，分數 %2</translation>
    </message>
</context>
<context>
    <name>hone::Verdict</name>
    <message>
        <source>Show the Node</source>
        <translation>顯示節點</translation>
    </message>
    <message>
        <source>The largest error is %1.</source>
        <translation>最大誤差為 %1。</translation>
    </message>
    <message>
        <source>Node %1 (%2) differs in %3 of %4 elements. The worst is %5, and should be %6.</source>
        <translation>節點 %1（%2）的 %4 個元素中有 %3 個不一致。偏差最大的是 %5，應為 %6。</translation>
    </message>
    <message>
        <source>The graph as imported, before any pass, already disagrees. Check that the expected outputs come from this model and these inputs.</source>
        <translation>剛匯入、尚未經過任何最佳化階段的計算圖就已不一致。請確認預期輸出來自此模型和這些輸入。</translation>
    </message>
    <message>
        <source>The first pass that diverges is %1.</source>
        <translation>第一個出現偏差的最佳化階段是 %1。</translation>
    </message>
    <message>
        <source>Every pass agrees. The first kernel that diverges is %1, so its schedule or code is wrong.</source>
        <translation>所有最佳化階段都一致。第一個出現偏差的核心函式是 %1，因此它的排程或程式碼有誤。</translation>
    </message>
    <message>
        <source>Every pass agrees, but the library&apos;s kernels are not this model&apos;s.</source>
        <translation>所有最佳化階段都一致，但函式庫中的核心函式不屬於此模型。</translation>
    </message>
    <message>
        <source>No pass or kernel diverges by itself. Their rounding errors together exceed the tolerance.</source>
        <translation>沒有任何最佳化階段或核心函式單獨出現偏差，但累積的捨入誤差超出了容許誤差。</translation>
    </message>
    <message>
        <source>Each kernel agrees with its reference</source>
        <translation>每個核心函式都與其參考值一致</translation>
    </message>
    <message>
        <source>The model rounds, and an output is up to %1 from the unoptimised graph&apos;s.</source>
        <translation>模型含有捨入，輸出與未最佳化的計算圖最多相差 %1。</translation>
    </message>
</context>
</TS>
