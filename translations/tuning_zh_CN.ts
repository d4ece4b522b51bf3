<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
<context>
    <name>BudgetModel</name>
    <message>
        <source>Kernel</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>Trials</source>
        <translation>试验</translation>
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
        <translation>相对于默认调度</translation>
    </message>
    <message>
        <source>All kernels</source>
        <translation>所有内核</translation>
    </message>
    <message>
        <source>Default</source>
        <translation>默认</translation>
    </message>
    <message>
        <source>Nothing beat the default schedule</source>
        <translation>没有比默认调度更快的</translation>
    </message>
</context>
<context>
    <name>Field</name>
    <message>
        <source>Start from these records. A comparison starts from none</source>
        <translation>从这些记录开始。对比时不使用任何记录</translation>
    </message>
    <message>
        <source>This model&apos;s records</source>
        <translation>此模型的记录</translation>
    </message>
</context>
<context>
    <name>Figures</name>
    <message>
        <source>Trials of this kernel</source>
        <translation>此内核的试验</translation>
    </message>
    <message>
        <source>Trials</source>
        <translation>试验</translation>
    </message>
    <message>
        <source>Seconds</source>
        <translation>秒数</translation>
    </message>
    <message>
        <source>GFLOPS</source>
        <translation>GFLOPS</translation>
    </message>
    <message>
        <source>Best so far</source>
        <translation>当前最佳</translation>
    </message>
    <message>
        <source>Trial</source>
        <translation>试验</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Latency (µs)</source>
        <translation>延迟（µs）</translation>
    </message>
    <message>
        <source>Latency (ms)</source>
        <translation>延迟（ms）</translation>
    </message>
    <message>
        <source>Error (RMSE)</source>
        <translation>误差（RMSE）</translation>
    </message>
    <message>
        <source>Rank correlation</source>
        <translation>秩相关</translation>
    </message>
    <message>
        <source>Measured (best so far = 1)</source>
        <translation>实测（当前最佳 = 1）</translation>
    </message>
    <message>
        <source>Predicted</source>
        <translation>预测</translation>
    </message>
    <message>
        <source>Share of the gain (%)</source>
        <translation>增益占比（%）</translation>
    </message>
    <message>
        <source>All kernels, best so far</source>
        <translation>所有内核的当前最佳</translation>
    </message>
    <message>
        <source>Graph choice</source>
        <translation>图选择</translation>
    </message>
    <message>
        <source>One that won</source>
        <translation>胜出的选择</translation>
    </message>
    <message>
        <source>Whole model</source>
        <translation>整个模型</translation>
    </message>
    <message>
        <source>Kernels alone</source>
        <translation>内核单独计时</translation>
    </message>
</context>
<context>
    <name>Labels</name>
    <message>
        <source>Crash</source>
        <translation>崩溃</translation>
    </message>
    <message>
        <source>Time-out</source>
        <translation>超时</translation>
    </message>
    <message>
        <source>Wrong result</source>
        <translation>结果错误</translation>
    </message>
    <message>
        <source>Build error</source>
        <translation>构建错误</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>Features</source>
        <translation>特征</translation>
    </message>
    <message>
        <source>Training</source>
        <translation>训练</translation>
    </message>
    <message>
        <source>Prediction</source>
        <translation>预测</translation>
    </message>
    <message>
        <source>Building</source>
        <translation>构建</translation>
    </message>
    <message>
        <source>Timing</source>
        <translation>计时</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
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
        <translation>已中断</translation>
    </message>
    <message>
        <source>Random search</source>
        <translation>随机搜索</translation>
    </message>
    <message>
        <source>%1, seed %2</source>
        <translation>%1，种子 %2</translation>
    </message>
    <message>
        <source>Predicted</source>
        <translation>预测</translation>
    </message>
</context>
<context>
    <name>RunsModel</name>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Trials</source>
        <translation>试验</translation>
    </message>
    <message>
        <source>State</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>In use</source>
        <translation>使用中</translation>
    </message>
    <message>
        <source>Exports use this run&apos;s records alone.</source>
        <translation>导出时只使用这次运行的记录。</translation>
    </message>
    <message>
        <source>Began %1, and took %2</source>
        <translation>开始于 %1，用时 %2</translation>
    </message>
    <message>
        <source>Cost model: %1</source>
        <translation>代价模型：%1</translation>
    </message>
    <message>
        <source>Search: %1</source>
        <translation>搜索：%1</translation>
    </message>
    <message>
        <source>Seed: %1</source>
        <translation>随机种子：%1</translation>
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
        <source>Whole model: %1 untuned, %2 tuned</source>
        <translation>整个模型：调优前 %1，调优后 %2</translation>
    </message>
</context>
<context>
    <name>StudyFigures</name>
    <message>
        <source>Training</source>
        <translation>训练集</translation>
    </message>
    <message>
        <source>Held out</source>
        <translation>留出集</translation>
    </message>
    <message>
        <source>Epochs</source>
        <translation>训练轮数</translation>
    </message>
    <message>
        <source>MAPE (%)</source>
        <translation>MAPE（%）</translation>
    </message>
    <message>
        <source>Measured speed-up (log₂)</source>
        <translation>实测加速比（log₂）</translation>
    </message>
    <message>
        <source>Predicted (log₂)</source>
        <translation>预测值（log₂）</translation>
    </message>
    <message>
        <source>%L1× and more</source>
        <translation>%L1× 及以上</translation>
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
        <translation>设置</translation>
    </message>
    <message>
        <source>Runs</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Latency</source>
        <translation>延迟</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>用时</translation>
    </message>
    <message>
        <source>Time to 95%</source>
        <translation>达 95% 用时</translation>
    </message>
    <message>
        <source>Trials to 95%</source>
        <translation>达 95% 试验数</translation>
    </message>
    <message>
        <source>RMSE</source>
        <translation>RMSE</translation>
    </message>
    <message>
        <source>Rank corr.</source>
        <translation>秩相关</translation>
    </message>
    <message>
        <source>never</source>
        <translation>未达到</translation>
    </message>
    <message>
        <source>The median; from %1 to %2</source>
        <translation>中位数；范围为 %1 到 %2</translation>
    </message>
    <message>
        <source>Whole model</source>
        <translation>整个模型</translation>
    </message>
</context>
<context>
    <name>TrialsModel</name>
    <message>
        <source>Trial</source>
        <translation>试验</translation>
    </message>
    <message>
        <source>Kernel</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>GFLOPS</source>
        <translation>GFLOPS</translation>
    </message>
    <message>
        <source>Run %1, trial %L2</source>
        <translation>运行 %1，试验 %L2</translation>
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
        <translation>正在测试连接</translation>
    </message>
    <message>
        <source>Devices</source>
        <translation>设备</translation>
    </message>
    <message>
        <source>Test Connections</source>
        <translation>测试连接</translation>
    </message>
    <message>
        <source>Each line is a command that starts hone-runner. Tuning measures on those that are ticked, or else on this machine.</source>
        <translation>每行是一条启动 hone-runner 的命令。调优在勾选的设备上测量；未勾选时在本机测量。</translation>
    </message>
    <message>
        <source>Add</source>
        <translation>添加</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Export the Runner…</source>
        <translation>导出运行器…</translation>
    </message>
    <message>
        <source>Each device&apos;s CPU, or why it does not answer, appears here.</source>
        <translation>各设备的 CPU 或其无响应的原因将显示在这里。</translation>
    </message>
    <message>
        <source>Add a device first.</source>
        <translation>请先添加设备。</translation>
    </message>
    <message>
        <source>%1
answers, with %2 cores of %3.</source>
        <translation>%1
已响应，有 %2 个核心：%3。</translation>
    </message>
    <message>
        <source>Export the Runner for %1</source>
        <translation>导出用于 %1 的运行器</translation>
    </message>
    <message>
        <source>Wrote %1. Copy it to the device.</source>
        <translation>已写入 %1。请将其复制到设备上。</translation>
    </message>
</context>
<context>
    <name>hone::ExportMenu</name>
    <message>
        <source>&amp;Export Results</source>
        <translation>导出结果(&amp;E)</translation>
    </message>
    <message>
        <source>&amp;Trials as CSV…</source>
        <translation>将试验导出为 CSV(&amp;T)…</translation>
    </message>
    <message>
        <source>&amp;Summary as CSV…</source>
        <translation>将摘要导出为 CSV(&amp;S)…</translation>
    </message>
    <message>
        <source>%1 as PNG…</source>
        <translation>将“%1”导出为 PNG…</translation>
    </message>
    <message>
        <source>Show All</source>
        <translation>显示全部</translation>
    </message>
    <message>
        <source>CSV files (*.csv)</source>
        <translation>CSV 文件 (*.csv)</translation>
    </message>
    <message>
        <source>PNG images (*.png)</source>
        <translation>PNG 图片 (*.png)</translation>
    </message>
    <message>
        <source>Export Results</source>
        <translation>导出结果</translation>
    </message>
    <message>
        <source>Could not export the results</source>
        <translation>无法导出结果</translation>
    </message>
    <message>
        <source>Exported the results</source>
        <translation>已导出结果</translation>
    </message>
</context>
<context>
    <name>hone::RecordsOffer</name>
    <message>
        <source>Use Its Records</source>
        <translation>使用其记录</translation>
    </message>
    <message>
        <source>You have tuned %L1 of these kernels for %2.</source>
        <translation>您已为 %2 调优过其中 %L1 个内核。</translation>
    </message>
</context>
<context>
    <name>hone::RunsPanel</name>
    <message>
        <source>Res&amp;ume Run</source>
        <translation>继续所选运行(&amp;U)</translation>
    </message>
    <message>
        <source>Re&amp;name Run…</source>
        <translation>重命名运行(&amp;N)…</translation>
    </message>
    <message>
        <source>&amp;Delete Runs…</source>
        <translation>删除运行(&amp;D)…</translation>
    </message>
    <message>
        <source>Use &amp;Only This Run&apos;s Records</source>
        <translation>只使用这次运行的记录(&amp;O)</translation>
    </message>
    <message>
        <source>Runs are kept here. Select several to compare them.</source>
        <translation>每次运行都保存在这里。选择多项即可比较。</translation>
    </message>
    <message>
        <source>Could not change the run</source>
        <translation>无法更改这次运行</translation>
    </message>
    <message>
        <source>Rename Run</source>
        <translation>重命名运行</translation>
    </message>
    <message>
        <source>Name of run %1:</source>
        <translation>运行 %1 的名称：</translation>
    </message>
    <message>
        <source>Delete Runs</source>
        <translation>删除运行</translation>
    </message>
    <message>
        <source>Delete these runs, with their trials and schedules? This cannot be undone.</source>
        <translation>要删除这些运行及其试验和调度吗？此操作无法撤销。</translation>
    </message>
    <message>
        <source>Delete</source>
        <translation>删除</translation>
    </message>
</context>
<context>
    <name>hone::ScoreBar</name>
    <message>
        <source>Trials</source>
        <translation>试验</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Elapsed</source>
        <translation>已用时间</translation>
    </message>
    <message>
        <source>Time left</source>
        <translation>剩余时间</translation>
    </message>
    <message>
        <source>With the runs that are queued</source>
        <translation>包括排队中的运行</translation>
    </message>
    <message>
        <source>Untuned</source>
        <translation>调优前</translation>
    </message>
    <message>
        <source>Tuned</source>
        <translation>调优后</translation>
    </message>
    <message>
        <source>Speed-up</source>
        <translation>加速比</translation>
    </message>
    <message>
        <source>Times of</source>
        <translation>计时对象</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Kernels</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>The whole model, timed at the end of the run</source>
        <translation>整个模型，在运行结束时计时</translation>
    </message>
    <message>
        <source>An estimate: the sum of the kernels&apos; times, each measured alone. The whole model is timed at the end of a run.</source>
        <translation>估计值：各内核单独测得的耗时之和。整个模型在运行结束时计时。</translation>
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
        <translation>决策</translation>
    </message>
    <message>
        <source>Predicted</source>
        <translation>预测</translation>
    </message>
    <message>
        <source>Measured</source>
        <translation>实测</translation>
    </message>
    <message>
        <source>Visits</source>
        <translation>访问次数</translation>
    </message>
    <message>
        <source>A sketch, and below it one knob at each level</source>
        <translation>一个草图，其下每层一个参数</translation>
    </message>
    <message>
        <source>The speed-up over the default schedule, with the later knobs at their guesses</source>
        <translation>后续参数取估计值时，相对于默认调度的加速比</translation>
    </message>
    <message>
        <source>The best speed-up that was measured below it</source>
        <translation>在其下实测到的最佳加速比</translation>
    </message>
    <message>
        <source>How often the search went on from it</source>
        <translation>搜索从此处继续的次数</translation>
    </message>
</context>
<context>
    <name>hone::SettingsPanel</name>
    <message>
        <source>&amp;Start Tuning</source>
        <translation>开始调优(&amp;S)</translation>
    </message>
    <message>
        <source>&amp;Compare xgb and lgb</source>
        <translation>比较 xgb 和 lgb(&amp;C)</translation>
    </message>
    <message>
        <source>&amp;Pause</source>
        <translation>暂停(&amp;P)</translation>
    </message>
    <message>
        <source>S&amp;top</source>
        <translation>停止(&amp;T)</translation>
    </message>
    <message>
        <source>Could not tune the template</source>
        <translation>无法调优模板</translation>
    </message>
    <message>
        <source>Something else is being timed. Let it end, or stop it.</source>
        <translation>另一项任务正在计时。请等它结束或将其停止。</translation>
    </message>
    <message>
        <source>Template for %1</source>
        <translation>%1 的模板</translation>
    </message>
    <message>
        <source>&amp;Resume</source>
        <translation>继续(&amp;R)</translation>
    </message>
    <message>
        <source>Timing the whole model…</source>
        <translation>正在为整个模型计时…</translation>
    </message>
    <message>
        <source>Tuning…</source>
        <translation>正在调优…</translation>
    </message>
    <message>
        <source>Stopping…</source>
        <translation>正在停止…</translation>
    </message>
    <message>
        <source>Paused</source>
        <translation>已暂停</translation>
    </message>
    <message>
        <source>Run %L1 of %L2: %3</source>
        <translation>第 %L1 次运行，共 %L2 次：%3</translation>
    </message>
    <message>
        <source>Kernels tuned: %L1 of %L2. Faster than the default: %L3</source>
        <translation>已调优的内核：%L1 / %L2。快于默认的：%L3</translation>
    </message>
    <message>
        <source>Timing graph choices…</source>
        <translation>正在为图选择计时…</translation>
    </message>
    <message>
        <source>Tuning, but other programs disturb the timings…</source>
        <translation>正在调优，但其他程序干扰了计时…</translation>
    </message>
</context>
<context>
    <name>hone::TrainingDialog</name>
    <message>
        <source>Working on the cost model</source>
        <translation>正在处理代价模型</translation>
    </message>
    <message>
        <source>Dataset</source>
        <translation>数据集</translation>
    </message>
    <message>
        <source>Datasets (*.db)</source>
        <translation>数据集 (*.db)</translation>
    </message>
    <message>
        <source>Weights</source>
        <translation>权重</translation>
    </message>
    <message>
        <source>Weights (*.weights)</source>
        <translation>权重 (*.weights)</translation>
    </message>
    <message>
        <source>New weights</source>
        <translation>新权重</translation>
    </message>
    <message>
        <source>This appears after the first epoch.</source>
        <translation>第一轮训练结束后显示。</translation>
    </message>
    <message>
        <source>This appears once a model has been trained or tested.</source>
        <translation>训练或测试模型后显示。</translation>
    </message>
    <message>
        <source>LSTM Cost Model</source>
        <translation>LSTM 代价模型</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>开始</translation>
    </message>
    <message>
        <source>Measure random programs on this machine, and then fine-tune the model on them or test it.</source>
        <translation>在本机测量随机程序，然后用它们微调或测试模型。</translation>
    </message>
    <message>
        <source>Measure random programs</source>
        <translation>测量随机程序</translation>
    </message>
    <message>
        <source>Fine-tune the model</source>
        <translation>微调模型</translation>
    </message>
    <message>
        <source>Train it from nothing</source>
        <translation>从头训练</translation>
    </message>
    <message>
        <source>Test it</source>
        <translation>测试模型</translation>
    </message>
    <message>
        <source>Test it beside xgb and lgb</source>
        <translation>与 xgb 和 lgb 一起测试</translation>
    </message>
    <message>
        <source>Work</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>Samples</source>
        <translation>样本</translation>
    </message>
    <message>
        <source>Epochs</source>
        <translation>训练轮数</translation>
    </message>
    <message>
        <source>Leave it empty for the weights that come with Hone.</source>
        <translation>留空则使用 Hone 自带的权重。</translation>
    </message>
    <message>
        <source>Training curves</source>
        <translation>训练曲线</translation>
    </message>
    <message>
        <source>Error by size of speed-up</source>
        <translation>按加速比大小划分的误差</translation>
    </message>
    <message>
        <source>Predicted against measured</source>
        <translation>预测值与实测值</translation>
    </message>
    <message>
        <source>Name the dataset&apos;s file.</source>
        <translation>请指定数据集文件。</translation>
    </message>
    <message>
        <source>The dataset has %L1 samples of %L2 programs.</source>
        <translation>数据集包含 %L2 个程序的 %L1 个样本。</translation>
    </message>
    <message>
        <source>Name a file for the new weights.</source>
        <translation>请为新权重指定文件。</translation>
    </message>
    <message>
        <source>%1: MAPE %2%, Pearson %3, Spearman %4, and %5 within a program</source>
        <translation>%1：MAPE %2%，Pearson %3，Spearman %4，程序内为 %5</translation>
    </message>
    <message>
        <source>The same samples, timed again</source>
        <translation>同一批样本再次计时</translation>
    </message>
    <message>
        <source>Replace the Weights</source>
        <translation>替换权重</translation>
    </message>
</context>
<context>
    <name>hone::TuningForm</name>
    <message>
        <source>Tuning Records</source>
        <translation>调优记录</translation>
    </message>
    <message>
        <source>Tuning records (*.db)</source>
        <translation>调优记录 (*.db)</translation>
    </message>
    <message>
        <source>Records</source>
        <translation>调优记录</translation>
    </message>
    <message>
        <source>The database that keeps every trial. It is created or added to.</source>
        <translation>保存每次试验的数据库。不存在则新建，存在则追加。</translation>
    </message>
    <message>
        <source>More settings</source>
        <translation>更多设置</translation>
    </message>
    <message>
        <source>Kernels</source>
        <translation>内核</translation>
    </message>
    <message>
        <source>Tune only the ticked kernels; with none ticked, all.</source>
        <translation>只调优勾选的内核；都不勾选则全部调优。</translation>
    </message>
    <message>
        <source>Seeds</source>
        <translation>种子个数</translation>
    </message>
    <message>
        <source>How many seeds a comparison of xgb and lgb runs for each.</source>
        <translation>比较 xgb 和 lgb 时，各自运行多少个随机种子。</translation>
    </message>
    <message>
        <source>All</source>
        <translation>全部</translation>
    </message>
    <message>
        <source>%L1 of %L2</source>
        <translation>%L1 个，共 %L2 个</translation>
    </message>
</context>
<context>
    <name>hone::TuningQueue</name>
    <message>
        <source>Tuning</source>
        <translation>正在调优</translation>
    </message>
    <message>
        <source>Tuning failed</source>
        <translation>调优失败</translation>
    </message>
    <message>
        <source>Tuning run %1 began.</source>
        <translation>调优运行 %1 已开始。</translation>
    </message>
    <message>
        <source>Run %1: %L2 trials in %3.</source>
        <translation>运行 %1：%L2 次试验，用时 %3。</translation>
    </message>
    <message>
        <source>The whole model takes %1 tuned, and %2 untuned.</source>
        <translation>整个模型调优后耗时 %1，调优前耗时 %2。</translation>
    </message>
    <message>
        <source>Tuning finished</source>
        <translation>调优完成</translation>
    </message>
    <message>
        <source>Run %1 measured nothing. Its schedules are predicted to be %L2× as fast as the default ones.</source>
        <translation>运行 %1 未做任何测量。预测其调度的速度是默认调度的 %L2×。</translation>
    </message>
    <message>
        <source>Graph choices that beat the default: %L1.</source>
        <translation>快于默认的图选择：%L1 项。</translation>
    </message>
    <message>
        <source>It stopped because another round might gain only %L1%.</source>
        <translation>再搜索一轮可能只有 %L1% 的收益，因此已停止。</translation>
    </message>
    <message>
        <source>Other programs disturbed %L1 of %L2 timings, which were taken again.</source>
        <translation>%L2 次计时中有 %L1 次受到其他程序干扰，已重新计时。</translation>
    </message>
</context>
<context>
    <name>hone::TuningWorkspace</name>
    <message>
        <source>Bands over seeds</source>
        <translation>合并种子</translation>
    </message>
    <message>
        <source>By trials</source>
        <translation>按试验次数</translation>
    </message>
    <message>
        <source>By wall time</source>
        <translation>按实际时间</translation>
    </message>
    <message>
        <source>Draw runs that differ only by seed as their median and range.</source>
        <translation>将仅随机种子不同的运行画成中位数和范围。</translation>
    </message>
    <message>
        <source>Throughput</source>
        <translation>吞吐量</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Runs</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>This appears once the cost model has trials to learn from.</source>
        <translation>代价模型有试验可供学习后显示。</translation>
    </message>
    <message>
        <source>This appears when a run has ended.</source>
        <translation>运行结束后显示。</translation>
    </message>
    <message>
        <source>Latency</source>
        <translation>延迟</translation>
    </message>
    <message>
        <source>This appears once every kernel has been timed.</source>
        <translation>所有内核都计时后显示。</translation>
    </message>
    <message>
        <source>Cost-model error</source>
        <translation>代价模型误差</translation>
    </message>
    <message>
        <source>Time by phase</source>
        <translation>各阶段用时</translation>
    </message>
    <message>
        <source>Failures</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>No trial has failed.</source>
        <translation>没有失败的试验。</translation>
    </message>
    <message>
        <source>Feature importance</source>
        <translation>特征重要性</translation>
    </message>
    <message>
        <source>This appears when a run that trained its cost model has ended.</source>
        <translation>训练过代价模型的运行结束后显示。</translation>
    </message>
    <message>
        <source>Each kernel&apos;s share of the trials appears here.</source>
        <translation>这里显示每个内核分得的试验次数。</translation>
    </message>
    <message>
        <source>Each trial appears here. Activate one to open its schedule.</source>
        <translation>这里列出每次试验。双击或按 Enter 键可打开其调度。</translation>
    </message>
    <message>
        <source>Budget per kernel</source>
        <translation>各内核的预算</translation>
    </message>
    <message>
        <source>Predicted against measured</source>
        <translation>预测与实测</translation>
    </message>
    <message>
        <source>Trials</source>
        <translation>试验</translation>
    </message>
    <message>
        <source>Start tuning to see each trial as it is timed. Click one to open its schedule.</source>
        <translation>开始调优后，每次试验一经计时即会显示。单击试验可打开其调度。</translation>
    </message>
    <message>
        <source>The selected runs cannot be shown.</source>
        <translation>无法显示所选的运行。</translation>
    </message>
    <message>
        <source>Throughput of %1</source>
        <translation>%1 的吞吐量</translation>
    </message>
    <message>
        <source>Could not open the trial&apos;s schedule</source>
        <translation>无法打开试验的调度</translation>
    </message>
    <message>
        <source>Its kernel is not in the open model. Open %1 as it was tuned.</source>
        <translation>当前模型中没有它的内核。请按调优时的设置打开 %1。</translation>
    </message>
    <message>
        <source>Train the &amp;LSTM Model…</source>
        <translation>训练 LSTM 模型(&amp;L)…</translation>
    </message>
    <message>
        <source>De&amp;vices…</source>
        <translation>设备(&amp;V)…</translation>
    </message>
    <message>
        <source>This appears when a beam search or a Monte Carlo tree search has ended.</source>
        <translation>束搜索或蒙特卡洛树搜索结束后显示。</translation>
    </message>
    <message>
        <source>Search tree</source>
        <translation>搜索树</translation>
    </message>
</context>
</TS>
