<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_TW">
<context>
    <name>BudgetModel</name>
    <message>
        <source>Kernel</source>
        <translation>核心函式</translation>
    </message>
    <message>
        <source>Trials</source>
        <translation>試驗</translation>
    </message>
    <message>
        <source>GFLOPS</source>
        <translation>GFLOPS</translation>
    </message>
    <message>
        <source>Gain</source>
        <translation>提升</translation>
    </message>
    <message>
        <source>The best: %1</source>
        <translation>最佳：%1</translation>
    </message>
    <message>
        <source>Over the default schedule</source>
        <translation>相對於預設排程</translation>
    </message>
    <message>
        <source>All kernels</source>
        <translation>所有核心函式</translation>
    </message>
    <message>
        <source>Default</source>
        <translation>預設</translation>
    </message>
    <message>
        <source>Nothing beat the default schedule</source>
        <translation>沒有比預設排程更快的</translation>
    </message>
</context>
<context>
    <name>Field</name>
    <message>
        <source>Start from these records. A comparison starts from none</source>
        <translation>從這些記錄開始。比較時不使用任何記錄</translation>
    </message>
    <message>
        <source>This model&apos;s records</source>
        <translation>此模型的記錄</translation>
    </message>
</context>
<context>
    <name>Figures</name>
    <message>
        <source>Trials of this kernel</source>
        <translation>此核心函式的試驗</translation>
    </message>
    <message>
        <source>Trials</source>
        <translation>試驗</translation>
    </message>
    <message>
        <source>Seconds</source>
        <translation>秒數</translation>
    </message>
    <message>
        <source>GFLOPS</source>
        <translation>GFLOPS</translation>
    </message>
    <message>
        <source>Best so far</source>
        <translation>目前最佳</translation>
    </message>
    <message>
        <source>Trial</source>
        <translation>試驗</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失敗</translation>
    </message>
    <message>
        <source>Latency (µs)</source>
        <translation>延遲（µs）</translation>
    </message>
    <message>
        <source>Latency (ms)</source>
        <translation>延遲（ms）</translation>
    </message>
    <message>
        <source>Error (RMSE)</source>
        <translation>誤差（RMSE）</translation>
    </message>
    <message>
        <source>Rank correlation</source>
        <translation>等級相關</translation>
    </message>
    <message>
        <source>Measured (best so far = 1)</source>
        <translation>實測（目前最佳 = 1）</translation>
    </message>
    <message>
        <source>Predicted</source>
        <translation>預測</translation>
    </message>
    <message>
        <source>Share of the gain (%)</source>
        <translation>增益占比（%）</translation>
    </message>
    <message>
        <source>All kernels, best so far</source>
        <translation>所有核心函式的目前最佳</translation>
    </message>
    <message>
        <source>Graph choice</source>
        <translation>圖選擇</translation>
    </message>
    <message>
        <source>One that won</source>
        <translation>勝出的選擇</translation>
    </message>
    <message>
        <source>Whole model</source>
        <translation>整個模型</translation>
    </message>
    <message>
        <source>Kernels alone</source>
        <translation>核心函式單獨計時</translation>
    </message>
</context>
<context>
    <name>Labels</name>
    <message>
        <source>Crash</source>
        <translation>當機</translation>
    </message>
    <message>
        <source>Time-out</source>
        <translation>逾時</translation>
    </message>
    <message>
        <source>Wrong result</source>
        <translation>結果錯誤</translation>
    </message>
    <message>
        <source>Build error</source>
        <translation>建置錯誤</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜尋</translation>
    </message>
    <message>
        <source>Features</source>
        <translation>特徵</translation>
    </message>
    <message>
        <source>Training</source>
        <translation>訓練</translation>
    </message>
    <message>
        <source>Prediction</source>
        <translation>預測</translation>
    </message>
    <message>
        <source>Building</source>
        <translation>建置</translation>
    </message>
    <message>
        <source>Timing</source>
        <translation>計時</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>執行中</translation>
    </message>
    <message>
        <source>Finished</source>
        <translation>已完成</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Cut short</source>
        <translation>已中斷</translation>
    </message>
    <message>
        <source>Random search</source>
        <translation>隨機搜尋</translation>
    </message>
    <message>
        <source>%1, seed %2</source>
        <translation>%1，種子 %2</translation>
    </message>
    <message>
        <source>Predicted</source>
        <translation>預測</translation>
    </message>
</context>
<context>
    <name>RunsModel</name>
    <message>
        <source>Run</source>
        <translation>執行</translation>
    </message>
    <message>
        <source>Trials</source>
        <translation>試驗</translation>
    </message>
    <message>
        <source>State</source>
        <translation>狀態</translation>
    </message>
    <message>
        <source>In use</source>
        <translation>使用中</translation>
    </message>
    <message>
        <source>Exports use this run&apos;s records alone.</source>
        <translation>匯出時只使用這次執行的紀錄。</translation>
    </message>
    <message>
        <source>Began %1, and took %2</source>
        <translation>開始於 %1，費時 %2</translation>
    </message>
    <message>
        <source>Cost model: %1</source>
        <translation>成本模型：%1</translation>
    </message>
    <message>
        <source>Search: %1</source>
        <translation>搜尋：%1</translation>
    </message>
    <message>
        <source>Seed: %1</source>
        <translation>亂數種子：%1</translation>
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
        <source>Whole model: %1 untuned, %2 tuned</source>
        <translation>整個模型：調校前 %1，調校後 %2</translation>
    </message>
</context>
<context>
    <name>StudyFigures</name>
    <message>
        <source>Training</source>
        <translation>訓練集</translation>
    </message>
    <message>
        <source>Held out</source>
        <translation>保留集</translation>
    </message>
    <message>
        <source>Epochs</source>
        <translation>訓練週期</translation>
    </message>
    <message>
        <source>MAPE (%)</source>
        <translation>MAPE（%）</translation>
    </message>
    <message>
        <source>Measured speed-up (log₂)</source>
        <translation>實測加速比（log₂）</translation>
    </message>
    <message>
        <source>Predicted (log₂)</source>
        <translation>預測值（log₂）</translation>
    </message>
    <message>
        <source>%L1× and more</source>
        <translation>%L1× 以上</translation>
    </message>
    <message>
        <source>%L1× to %L2×</source>
        <translation>%L1× 至 %L2×</translation>
    </message>
</context>
<context>
    <name>SummaryModel</name>
    <message>
        <source>Settings</source>
        <translation>設定</translation>
    </message>
    <message>
        <source>Runs</source>
        <translation>執行</translation>
    </message>
    <message>
        <source>Latency</source>
        <translation>延遲</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>費時</translation>
    </message>
    <message>
        <source>Time to 95%</source>
        <translation>達 95% 費時</translation>
    </message>
    <message>
        <source>Trials to 95%</source>
        <translation>達 95% 試驗數</translation>
    </message>
    <message>
        <source>RMSE</source>
        <translation>RMSE</translation>
    </message>
    <message>
        <source>Rank corr.</source>
        <translation>等級相關</translation>
    </message>
    <message>
        <source>never</source>
        <translation>未達到</translation>
    </message>
    <message>
        <source>The median; from %1 to %2</source>
        <translation>中位數；範圍為 %1 到 %2</translation>
    </message>
    <message>
        <source>Whole model</source>
        <translation>整個模型</translation>
    </message>
</context>
<context>
    <name>TrialsModel</name>
    <message>
        <source>Trial</source>
        <translation>試驗</translation>
    </message>
    <message>
        <source>Kernel</source>
        <translation>核心函式</translation>
    </message>
    <message>
        <source>GFLOPS</source>
        <translation>GFLOPS</translation>
    </message>
    <message>
        <source>Run %1, trial %L2</source>
        <translation>執行 %1，試驗 %L2</translation>
    </message>
    <message>
        <source>%1 GFLOPS</source>
        <translation>%1 GFLOPS</translation>
    </message>
</context>
<context>
    <name>hone::DevicesDialog</name>
    <message>
        <source>Testing connections</source>
        <translation>正在測試連線</translation>
    </message>
    <message>
        <source>Devices</source>
        <translation>裝置</translation>
    </message>
    <message>
        <source>Test Connections</source>
        <translation>測試連線</translation>
    </message>
    <message>
        <source>Each line is a command that starts hone-runner. Tuning measures on those that are ticked, or else on this machine.</source>
        <translation>每行是一個啟動 hone-runner 的命令。調校在勾選的裝置上量測；未勾選時在本機量測。</translation>
    </message>
    <message>
        <source>Add</source>
        <translation>新增</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Export the Runner…</source>
        <translation>匯出執行器…</translation>
    </message>
    <message>
        <source>Each device&apos;s CPU, or why it does not answer, appears here.</source>
        <translation>各裝置的 CPU 或其沒有回應的原因會顯示在這裡。</translation>
    </message>
    <message>
        <source>Add a device first.</source>
        <translation>請先新增裝置。</translation>
    </message>
    <message>
        <source>%1
answers, with %2 cores of %3.</source>
        <translation>%1
已回應，有 %2 個核心：%3。</translation>
    </message>
    <message>
        <source>Export the Runner for %1</source>
        <translation>匯出用於 %1 的執行器</translation>
    </message>
    <message>
        <source>Wrote %1. Copy it to the device.</source>
        <translation>已寫入 %1。請將它複製到裝置上。</translation>
    </message>
</context>
<context>
    <name>hone::ExportMenu</name>
    <message>
        <source>&amp;Export Results</source>
        <translation>匯出結果(&amp;E)</translation>
    </message>
    <message>
        <source>&amp;Trials as CSV…</source>
        <translation>將試驗匯出為 CSV(&amp;T)…</translation>
    </message>
    <message>
        <source>&amp;Summary as CSV…</source>
        <translation>將摘要匯出為 CSV(&amp;S)…</translation>
    </message>
    <message>
        <source>%1 as PNG…</source>
        <translation>將「%1」匯出為 PNG…</translation>
    </message>
    <message>
        <source>Show All</source>
        <translation>顯示全部</translation>
    </message>
    <message>
        <source>CSV files (*.csv)</source>
        <translation>CSV 檔案 (*.csv)</translation>
    </message>
    <message>
        <source>PNG images (*.png)</source>
        <translation>PNG 圖片 (*.png)</translation>
    </message>
    <message>
        <source>Export Results</source>
        <translation>匯出結果</translation>
    </message>
    <message>
        <source>Could not export the results</source>
        <translation>無法匯出結果</translation>
    </message>
    <message>
        <source>Exported the results</source>
        <translation>已匯出結果</translation>
    </message>
</context>
<context>
    <name>hone::RecordsOffer</name>
    <message>
        <source>Use Its Records</source>
        <translation>使用其記錄</translation>
    </message>
    <message>
        <source>You have tuned %L1 of these kernels for %2.</source>
        <translation>您已為 %2 調校過其中 %L1 個核心函式。</translation>
    </message>
</context>
<context>
    <name>hone::RunsPanel</name>
    <message>
        <source>Res&amp;ume Run</source>
        <translation>繼續所選的執行(&amp;U)</translation>
    </message>
    <message>
        <source>Re&amp;name Run…</source>
        <translation>重新命名執行(&amp;N)…</translation>
    </message>
    <message>
        <source>&amp;Delete Runs…</source>
        <translation>刪除執行(&amp;D)…</translation>
    </message>
    <message>
        <source>Use &amp;Only This Run&apos;s Records</source>
        <translation>只使用這次執行的紀錄(&amp;O)</translation>
    </message>
    <message>
        <source>Runs are kept here. Select several to compare them.</source>
        <translation>每次執行都保留在這裡。選取多項即可比較。</translation>
    </message>
    <message>
        <source>Could not change the run</source>
        <translation>無法變更這次執行</translation>
    </message>
    <message>
        <source>Rename Run</source>
        <translation>重新命名執行</translation>
    </message>
    <message>
        <source>Name of run %1:</source>
        <translation>執行 %1 的名稱：</translation>
    </message>
    <message>
        <source>Delete Runs</source>
        <translation>刪除執行</translation>
    </message>
    <message>
        <source>Delete these runs, with their trials and schedules? This cannot be undone.</source>
        <translation>要刪除這些執行及其試驗與排程嗎？此動作無法復原。</translation>
    </message>
    <message>
        <source>Delete</source>
        <translation>刪除</translation>
    </message>
</context>
<context>
    <name>hone::ScoreBar</name>
    <message>
        <source>Trials</source>
        <translation>試驗</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失敗</translation>
    </message>
    <message>
        <source>Elapsed</source>
        <translation>已用時間</translation>
    </message>
    <message>
        <source>Time left</source>
        <translation>剩餘時間</translation>
    </message>
    <message>
        <source>With the runs that are queued</source>
        <translation>包含佇列中的執行</translation>
    </message>
    <message>
        <source>Untuned</source>
        <translation>調校前</translation>
    </message>
    <message>
        <source>Tuned</source>
        <translation>調校後</translation>
    </message>
    <message>
        <source>Speed-up</source>
        <translation>加速比</translation>
    </message>
    <message>
        <source>Times of</source>
        <translation>計時對象</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Kernels</source>
        <translation>核心函式</translation>
    </message>
    <message>
        <source>The whole model, timed at the end of the run</source>
        <translation>整個模型，在執行結束時計時</translation>
    </message>
    <message>
        <source>An estimate: the sum of the kernels&apos; times, each measured alone. The whole model is timed at the end of a run.</source>
        <translation>估計值：各核心函式單獨測得的耗時之和。整個模型在執行結束時計時。</translation>
    </message>
</context>
<context>
    <name>hone::SearchTreeModel</name>
    <message>
        <source>illegal</source>
        <translation>不合法</translation>
    </message>
    <message>
        <source>Decision</source>
        <translation>決策</translation>
    </message>
    <message>
        <source>Predicted</source>
        <translation>預測</translation>
    </message>
    <message>
        <source>Measured</source>
        <translation>實測</translation>
    </message>
    <message>
        <source>Visits</source>
        <translation>造訪次數</translation>
    </message>
    <message>
        <source>A sketch, and below it one knob at each level</source>
        <translation>一個草圖，其下每層一個參數</translation>
    </message>
    <message>
        <source>The speed-up over the default schedule, with the later knobs at their guesses</source>
        <translation>後續參數取估計值時，相對於預設排程的加速比</translation>
    </message>
    <message>
        <source>The best speed-up that was measured below it</source>
        <translation>在其下實測到的最佳加速比</translation>
    </message>
    <message>
        <source>How often the search went on from it</source>
        <translation>搜尋從此處繼續的次數</translation>
    </message>
</context>
<context>
    <name>hone::SettingsPanel</name>
    <message>
        <source>&amp;Start Tuning</source>
        <translation>開始調校(&amp;S)</translation>
    </message>
    <message>
        <source>&amp;Compare xgb and lgb</source>
        <translation>比較 xgb 與 lgb(&amp;C)</translation>
    </message>
    <message>
        <source>&amp;Pause</source>
        <translation>暫停(&amp;P)</translation>
    </message>
    <message>
        <source>S&amp;top</source>
        <translation>停止(&amp;T)</translation>
    </message>
    <message>
        <source>Could not tune the template</source>
        <translation>無法調校範本</translation>
    </message>
    <message>
        <source>Something else is being timed. Let it end, or stop it.</source>
        <translation>另一項工作正在計時。請等它結束或將其停止。</translation>
    </message>
    <message>
        <source>Template for %1</source>
        <translation>%1 的範本</translation>
    </message>
    <message>
        <source>&amp;Resume</source>
        <translation>繼續(&amp;R)</translation>
    </message>
    <message>
        <source>Timing the whole model…</source>
        <translation>正在為整個模型計時…</translation>
    </message>
    <message>
        <source>Tuning…</source>
        <translation>正在調校…</translation>
    </message>
    <message>
        <source>Stopping…</source>
        <translation>正在停止…</translation>
    </message>
    <message>
        <source>Paused</source>
        <translation>已暫停</translation>
    </message>
    <message>
        <source>Run %L1 of %L2: %3</source>
        <translation>第 %L1 次執行，共 %L2 次：%3</translation>
    </message>
    <message>
        <source>Kernels tuned: %L1 of %L2. Faster than the default: %L3</source>
        <translation>已調校的核心函式：%L1 / %L2。快於預設的：%L3</translation>
    </message>
    <message>
        <source>Timing graph choices…</source>
        <translation>正在為圖選擇計時…</translation>
    </message>
    <message>
        <source>Tuning, but other programs disturb the timings…</source>
        <translation>正在調校，但其他程式干擾了計時…</translation>
    </message>
</context>
<context>
    <name>hone::TrainingDialog</name>
    <message>
        <source>Working on the cost model</source>
        <translation>正在處理成本模型</translation>
    </message>
    <message>
        <source>Dataset</source>
        <translation>資料集</translation>
    </message>
    <message>
        <source>Datasets (*.db)</source>
        <translation>資料集 (*.db)</translation>
    </message>
    <message>
        <source>Weights</source>
        <translation>權重</translation>
    </message>
    <message>
        <source>Weights (*.weights)</source>
        <translation>權重 (*.weights)</translation>
    </message>
    <message>
        <source>New weights</source>
        <translation>新權重</translation>
    </message>
    <message>
        <source>This appears after the first epoch.</source>
        <translation>第一個訓練週期結束後顯示。</translation>
    </message>
    <message>
        <source>This appears once a model has been trained or tested.</source>
        <translation>訓練或測試模型後顯示。</translation>
    </message>
    <message>
        <source>LSTM Cost Model</source>
        <translation>LSTM 成本模型</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>開始</translation>
    </message>
    <message>
        <source>Measure random programs on this machine, and then fine-tune the model on them or test it.</source>
        <translation>在本機量測隨機程式，然後用它們微調或測試模型。</translation>
    </message>
    <message>
        <source>Measure random programs</source>
        <translation>量測隨機程式</translation>
    </message>
    <message>
        <source>Fine-tune the model</source>
        <translation>微調模型</translation>
    </message>
    <message>
        <source>Train it from nothing</source>
        <translation>從頭訓練</translation>
    </message>
    <message>
        <source>Test it</source>
        <translation>測試模型</translation>
    </message>
    <message>
        <source>Test it beside xgb and lgb</source>
        <translation>與 xgb 和 lgb 一起測試</translation>
    </message>
    <message>
        <source>Work</source>
        <translation>工作</translation>
    </message>
    <message>
        <source>Samples</source>
        <translation>樣本</translation>
    </message>
    <message>
        <source>Epochs</source>
        <translation>訓練週期</translation>
    </message>
    <message>
        <source>Leave it empty for the weights that come with Hone.</source>
        <translation>留空則使用 Hone 內建的權重。</translation>
    </message>
    <message>
        <source>Training curves</source>
        <translation>訓練曲線</translation>
    </message>
    <message>
        <source>Error by size of speed-up</source>
        <translation>依加速比大小區分的誤差</translation>
    </message>
    <message>
        <source>Predicted against measured</source>
        <translation>預測值與實測值</translation>
    </message>
    <message>
        <source>Name the dataset&apos;s file.</source>
        <translation>請指定資料集檔案。</translation>
    </message>
    <message>
        <source>The dataset has %L1 samples of %L2 programs.</source>
        <translation>資料集包含 %L2 個程式的 %L1 個樣本。</translation>
    </message>
    <message>
        <source>Name a file for the new weights.</source>
        <translation>請為新權重指定檔案。</translation>
    </message>
    <message>
        <source>%1: MAPE %2%, Pearson %3, Spearman %4, and %5 within a program</source>
        <translation>%1：MAPE %2%，Pearson %3，Spearman %4，程式內為 %5</translation>
    </message>
    <message>
        <source>The same samples, timed again</source>
        <translation>同一批樣本再次計時</translation>
    </message>
    <message>
        <source>Replace the Weights</source>
        <translation>取代權重</translation>
    </message>
</context>
<context>
    <name>hone::TuningForm</name>
    <message>
        <source>Tuning Records</source>
        <translation>調校紀錄</translation>
    </message>
    <message>
        <source>Tuning records (*.db)</source>
        <translation>調校紀錄 (*.db)</translation>
    </message>
    <message>
        <source>Records</source>
        <translation>調校紀錄</translation>
    </message>
    <message>
        <source>The database that keeps every trial. It is created or added to.</source>
        <translation>儲存每次試驗的資料庫。不存在則建立，存在則附加。</translation>
    </message>
    <message>
        <source>More settings</source>
        <translation>更多設定</translation>
    </message>
    <message>
        <source>Kernels</source>
        <translation>核心函式</translation>
    </message>
    <message>
        <source>Tune only the ticked kernels; with none ticked, all.</source>
        <translation>只調校勾選的核心函式；都不勾選則全部調校。</translation>
    </message>
    <message>
        <source>Seeds</source>
        <translation>種子個數</translation>
    </message>
    <message>
        <source>How many seeds a comparison of xgb and lgb runs for each.</source>
        <translation>比較 xgb 與 lgb 時，各自執行幾個亂數種子。</translation>
    </message>
    <message>
        <source>All</source>
        <translation>全部</translation>
    </message>
    <message>
        <source>%L1 of %L2</source>
        <translation>%L1 個，共 %L2 個</translation>
    </message>
</context>
<context>
    <name>hone::TuningQueue</name>
    <message>
        <source>Tuning</source>
        <translation>正在調校</translation>
    </message>
    <message>
        <source>Tuning failed</source>
        <translation>調校失敗</translation>
    </message>
    <message>
        <source>Tuning run %1 began.</source>
        <translation>調校執行 %1 已開始。</translation>
    </message>
    <message>
        <source>Run %1: %L2 trials in %3.</source>
        <translation>執行 %1：%L2 次試驗，費時 %3。</translation>
    </message>
    <message>
        <source>The whole model takes %1 tuned, and %2 untuned.</source>
        <translation>整個模型調校後耗時 %1，調校前耗時 %2。</translation>
    </message>
    <message>
        <source>Tuning finished</source>
        <translation>調校完成</translation>
    </message>
    <message>
        <source>Run %1 measured nothing. Its schedules are predicted to be %L2× as fast as the default ones.</source>
        <translation>執行 %1 未做任何量測。預測其排程的速度是預設排程的 %L2×。</translation>
    </message>
    <message>
        <source>Graph choices that beat the default: %L1.</source>
        <translation>快於預設的圖選擇：%L1 項。</translation>
    </message>
    <message>
        <source>It stopped because another round might gain only %L1%.</source>
        <translation>再搜尋一輪可能只有 %L1% 的收益，因此已停止。</translation>
    </message>
    <message>
        <source>Other programs disturbed %L1 of %L2 timings, which were taken again.</source>
        <translation>%L2 次計時中有 %L1 次受到其他程式干擾，已重新計時。</translation>
    </message>
</context>
<context>
    <name>hone::TuningWorkspace</name>
    <message>
        <source>Bands over seeds</source>
        <translation>合併種子</translation>
    </message>
    <message>
        <source>By trials</source>
        <translation>依試驗次數</translation>
    </message>
    <message>
        <source>By wall time</source>
        <translation>依實際時間</translation>
    </message>
    <message>
        <source>Draw runs that differ only by seed as their median and range.</source>
        <translation>將僅亂數種子不同的執行畫成中位數與範圍。</translation>
    </message>
    <message>
        <source>Throughput</source>
        <translation>吞吐量</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>設定</translation>
    </message>
    <message>
        <source>Runs</source>
        <translation>執行</translation>
    </message>
    <message>
        <source>This appears once the cost model has trials to learn from.</source>
        <translation>成本模型有試驗可供學習後顯示。</translation>
    </message>
    <message>
        <source>This appears when a run has ended.</source>
        <translation>執行結束後顯示。</translation>
    </message>
    <message>
        <source>Latency</source>
        <translation>延遲</translation>
    </message>
    <message>
        <source>This appears once every kernel has been timed.</source>
        <translation>所有核心函式都計時後顯示。</translation>
    </message>
    <message>
        <source>Cost-model error</source>
        <translation>成本模型誤差</translation>
    </message>
    <message>
        <source>Time by phase</source>
        <translation>各階段費時</translation>
    </message>
    <message>
        <source>Failures</source>
        <translation>失敗</translation>
    </message>
    <message>
        <source>No trial has failed.</source>
        <translation>沒有失敗的試驗。</translation>
    </message>
    <message>
        <source>Feature importance</source>
        <translation>特徵重要性</translation>
    </message>
    <message>
        <source>This appears when a run that trained its cost model has ended.</source>
        <translation>訓練過成本模型的執行結束後顯示。</translation>
    </message>
    <message>
        <source>Each kernel&apos;s share of the trials appears here.</source>
        <translation>這裡顯示每個核心函式分得的試驗次數。</translation>
    </message>
    <message>
        <source>Each trial appears here. Activate one to open its schedule.</source>
        <translation>這裡列出每次試驗。按兩下或按 Enter 鍵可開啟其排程。</translation>
    </message>
    <message>
        <source>Budget per kernel</source>
        <translation>各核心函式的預算</translation>
    </message>
    <message>
        <source>Predicted against measured</source>
        <translation>預測與實測</translation>
    </message>
    <message>
        <source>Trials</source>
        <translation>試驗</translation>
    </message>
    <message>
        <source>Start tuning to see each trial as it is timed. Click one to open its schedule.</source>
        <translation>開始調校後，每次試驗一經計時即會顯示。按一下試驗可開啟其排程。</translation>
    </message>
    <message>
        <source>The selected runs cannot be shown.</source>
        <translation>無法顯示所選的執行。</translation>
    </message>
    <message>
        <source>Throughput of %1</source>
        <translation>%1 的吞吐量</translation>
    </message>
    <message>
        <source>Could not open the trial&apos;s schedule</source>
        <translation>無法開啟試驗的排程</translation>
    </message>
    <message>
        <source>Its kernel is not in the open model. Open %1 as it was tuned.</source>
        <translation>目前的模型中沒有它的核心函式。請以調校時的設定開啟 %1。</translation>
    </message>
    <message>
        <source>Train the &amp;LSTM Model…</source>
        <translation>訓練 LSTM 模型(&amp;L)…</translation>
    </message>
    <message>
        <source>De&amp;vices…</source>
        <translation>裝置(&amp;V)…</translation>
    </message>
    <message>
        <source>This appears when a beam search or a Monte Carlo tree search has ended.</source>
        <translation>集束搜尋或蒙地卡羅樹搜尋結束後顯示。</translation>
    </message>
    <message>
        <source>Search tree</source>
        <translation>搜尋樹</translation>
    </message>
</context>
</TS>
