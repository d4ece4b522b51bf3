<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
<context>
    <name>Field</name>
    <message>
        <source>Also write LIB_example.c, a program that runs the library</source>
        <translation>同时写出 LIB_example.c，一个运行该库的程序</translation>
    </message>
    <message>
        <source>Also write a C example</source>
        <translation>同时写出 C 示例</translation>
    </message>
    <message>
        <source>Also write LIB_loader.py, which runs the library on NumPy arrays</source>
        <translation>同时写出 LIB_loader.py，它用 NumPy 数组运行该库</translation>
    </message>
    <message>
        <source>Also write a Python loader</source>
        <translation>同时写出 Python 加载器</translation>
    </message>
    <message>
        <source>First compare the library with the unoptimised graph, and time it. This machine must be able to run it</source>
        <translation>先将库与未优化的计算图比较并计时。本机必须能运行该库</translation>
    </message>
    <message>
        <source>Check and time it first</source>
        <translation>先检查并计时</translation>
    </message>
    <message>
        <source>Starts each function&apos;s name, so that one program can link several models</source>
        <translation>用作每个函数名的开头，使一个程序可以链接多个模型</translation>
    </message>
    <message>
        <source>Prefix</source>
        <translation>前缀</translation>
    </message>
    <message>
        <source>The name that the library will be installed under, as in libnet.so.1</source>
        <translation>库安装后的名称，例如 libnet.so.1</translation>
    </message>
    <message>
        <source>Soname</source>
        <translation>Soname</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>The weights of a Darknet .cfg</source>
        <translation>Darknet .cfg 的权重</translation>
    </message>
    <message>
        <source>Weights</source>
        <translation>权重</translation>
    </message>
    <message>
        <source>The .weights file beside the .cfg</source>
        <translation>.cfg 旁边的 .weights 文件</translation>
    </message>
    <message>
        <source>Weights (*.weights)</source>
        <translation>权重 (*.weights)</translation>
    </message>
    <message>
        <source>The formula of the original Darknet, or of its YOLOv4 fork</source>
        <translation>使用原版 Darknet 的公式，还是其 YOLOv4 分支的公式</translation>
    </message>
    <message>
        <source>Batch norm</source>
        <translation>批归一化</translation>
    </message>
    <message>
        <source>As the files suggest</source>
        <translation>根据文件判断</translation>
    </message>
    <message>
        <source>The original Darknet&apos;s</source>
        <translation>原版 Darknet 的公式</translation>
    </message>
    <message>
        <source>The YOLOv4 fork&apos;s</source>
        <translation>YOLOv4 分支的公式</translation>
    </message>
    <message>
        <source>Make these inner tensors inputs, as in a,b:i64</source>
        <translation>将这些内部张量设为输入，例如 a,b:i64</translation>
    </message>
    <message>
        <source>Added inputs</source>
        <translation>新增的输入</translation>
    </message>
    <message>
        <source>Cut the model at these tensors, as in a,b</source>
        <translation>在这些张量处截断模型，例如 a,b</translation>
    </message>
    <message>
        <source>Outputs</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>The file&apos;s own</source>
        <translation>文件原有的输出</translation>
    </message>
    <message>
        <source>7 bits are faster on a CPU with no VNNI</source>
        <translation>在没有 VNNI 的 CPU 上，7 位更快</translation>
    </message>
    <message>
        <source>8 bits</source>
        <translation>8 位</translation>
    </message>
    <message>
        <source>7 bits: faster with no VNNI</source>
        <translation>7 位：没有 VNNI 时更快</translation>
    </message>
    <message>
        <source>Samples</source>
        <translation>样本</translation>
    </message>
    <message>
        <source>NumPy archives (*.npz)</source>
        <translation>NumPy 归档 (*.npz)</translation>
    </message>
    <message>
        <source>How the range of each layer&apos;s input is chosen</source>
        <translation>如何选取每层输入的范围</translation>
    </message>
    <message>
        <source>Ranges</source>
        <translation>范围</translation>
    </message>
    <message>
        <source>Smallest to largest</source>
        <translation>最小值到最大值</translation>
    </message>
    <message>
        <source>Percentile</source>
        <translation>百分位数</translation>
    </message>
    <message>
        <source>Least KL divergence</source>
        <translation>最小 KL 散度</translation>
    </message>
    <message>
        <source>The percentage of the values that a range holds</source>
        <translation>范围所包含的数值的百分比</translation>
    </message>
    <message>
        <source>A noisier layer stays in float</source>
        <translation>噪声更大的层保持浮点</translation>
    </message>
    <message>
        <source>Least SNR</source>
        <translation>最低信噪比</translation>
    </message>
    <message>
        <source>Leave a layer in float where that is faster</source>
        <translation>浮点更快的层保持浮点</translation>
    </message>
    <message>
        <source>Source</source>
        <translation>来源</translation>
    </message>
    <message>
        <source>Random values</source>
        <translation>随机值</translation>
    </message>
    <message>
        <source>A picture</source>
        <translation>图片</translation>
    </message>
    <message>
        <source>File</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Labels</source>
        <translation>标签</translation>
    </message>
    <message>
        <source>Optional; one label a line</source>
        <translation>可选；每行一个标签</translation>
    </message>
    <message>
        <source>Text files (*.txt)</source>
        <translation>文本文件 (*.txt)</translation>
    </message>
    <message>
        <source>Fixes the numbers that the model&apos;s random operators draw</source>
        <translation>固定模型的随机算子所生成的数</translation>
    </message>
    <message>
        <source>New each time</source>
        <translation>每次不同</translation>
    </message>
    <message>
        <source>Compare with</source>
        <translation>比较对象</translation>
    </message>
    <message>
        <source>Nothing</source>
        <translation>无</translation>
    </message>
    <message>
        <source>The unoptimised graph</source>
        <translation>未优化的计算图</translation>
    </message>
    <message>
        <source>Outputs from a file</source>
        <translation>文件中的输出</translation>
    </message>
    <message>
        <source>An .npz file, by output name or output_0, …</source>
        <translation>.npz 文件，按输出名称或 output_0 等对应</translation>
    </message>
    <message>
        <source>Time it, tuned beside untuned</source>
        <translation>计时，对比调优前后</translation>
    </message>
    <message>
        <source>host is this machine. LLVM&apos;s name for any x86-64 or AArch64 CPU also works, and so do cuda and opencl</source>
        <translation>host 即本机。也可以使用 LLVM 对任一 x86-64 或 AArch64 CPU 的名称，以及 cuda 和 opencl</translation>
    </message>
    <message>
        <source>Target</source>
        <translation>目标</translation>
    </message>
    <message>
        <source>Threads</source>
        <translation>线程</translation>
    </message>
    <message>
        <source>Every core</source>
        <translation>全部核心</translation>
    </message>
    <message>
        <source>Keep the library&apos;s file, and the weights that it prepares in memory, within this size, by passing over algorithms that enlarge the weights</source>
        <translation>跳过会增大权重的算法，使库文件及其在内存中准备的权重不超过此大小</translation>
    </message>
    <message>
        <source>Size limit</source>
        <translation>大小上限</translation>
    </message>
    <message>
        <source>No limit</source>
        <translation>不限</translation>
    </message>
    <message>
        <source>Seconds</source>
        <translation>秒数</translation>
    </message>
    <message>
        <source>Stop after this many trials, across the model</source>
        <translation>整个模型的试验达到此次数后停止</translation>
    </message>
    <message>
        <source>Trials</source>
        <translation>试验</translation>
    </message>
    <message>
        <source>Leave a kernel after this many trials without a gain</source>
        <translation>某个内核连续这么多次试验都没有提升时，不再调优它</translation>
    </message>
    <message>
        <source>Early stop</source>
        <translation>提前停止</translation>
    </message>
    <message>
        <source>Never</source>
        <translation>从不</translation>
    </message>
    <message>
        <source>Use the records that were tuned for the nearest number of threads</source>
        <translation>使用线程数最接近的调优记录</translation>
    </message>
    <message>
        <source>A name to show in the list of runs</source>
        <translation>显示在运行列表中的名称</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Tune for the number of threads that the library will run on</source>
        <translation>请按库实际运行时的线程数调优</translation>
    </message>
    <message>
        <source>Start from these records. Without them, a run takes nothing from others</source>
        <translation>从这些记录开始。若不指定，本次运行不借用其他运行的结果</translation>
    </message>
    <message>
        <source>Start from</source>
        <translation>起始记录</translation>
    </message>
    <message>
        <source>Tuning records (*.db)</source>
        <translation>调优记录 (*.db)</translation>
    </message>
    <message>
        <source>How schedules are proposed. Random search is the baseline</source>
        <translation>如何提出调度。随机搜索是基准</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>Evolution</source>
        <translation>进化</translation>
    </message>
    <message>
        <source>Beam, by the model</source>
        <translation>束搜索（按模型）</translation>
    </message>
    <message>
        <source>Beam, by execution</source>
        <translation>束搜索（按实测）</translation>
    </message>
    <message>
        <source>Monte Carlo tree</source>
        <translation>蒙特卡洛树</translation>
    </message>
    <message>
        <source>Polyhedral (isl)</source>
        <translation>多面体（isl）</translation>
    </message>
    <message>
        <source>Random</source>
        <translation>随机</translation>
    </message>
    <message>
        <source>Seeds the search and the cost model</source>
        <translation>搜索和代价模型所用的随机种子</translation>
    </message>
    <message>
        <source>Seed</source>
        <translation>随机种子</translation>
    </message>
    <message>
        <source>Learns from the trials which schedules are worth timing</source>
        <translation>从试验中学习哪些调度值得计时</translation>
    </message>
    <message>
        <source>Cost model</source>
        <translation>代价模型</translation>
    </message>
    <message>
        <source>XGBoost (xgb)</source>
        <translation>XGBoost (xgb)</translation>
    </message>
    <message>
        <source>LightGBM (lgb)</source>
        <translation>LightGBM (lgb)</translation>
    </message>
    <message>
        <source>LSTM (lstm)</source>
        <translation>LSTM (lstm)</translation>
    </message>
    <message>
        <source>Random scores</source>
        <translation>随机评分</translation>
    </message>
    <message>
        <source>A file written by hone cost-model grid-search</source>
        <translation>由 hone cost-model grid-search 写出的文件</translation>
    </message>
    <message>
        <source>Parameters</source>
        <translation>参数</translation>
    </message>
    <message>
        <source>Built in</source>
        <translation>内置</translation>
    </message>
    <message>
        <source>Parameters (*.json)</source>
        <translation>参数 (*.json)</translation>
    </message>
    <message>
        <source>For the LSTM: a file that training or fine-tuning wrote</source>
        <translation>用于 LSTM：训练或微调所写入的文件</translation>
    </message>
    <message>
        <source>What the cost model&apos;s training minimises. The built-in parameters have squared error</source>
        <translation>代价模型训练时最小化的目标。内置参数使用平方误差</translation>
    </message>
    <message>
        <source>Loss</source>
        <translation>损失函数</translation>
    </message>
    <message>
        <source>As in the parameters</source>
        <translation>与参数一致</translation>
    </message>
    <message>
        <source>Squared error</source>
        <translation>平方误差</translation>
    </message>
    <message>
        <source>Ranking</source>
        <translation>排序</translation>
    </message>
    <message>
        <source>Runs of a kernel that are averaged into one sample. Automatic is enough for 0.2 ms</source>
        <translation>一个样本取内核多少次运行的平均值。自动即足够 0.2 ms 的次数</translation>
    </message>
    <message>
        <source>Number</source>
        <translation>每样本次数</translation>
    </message>
    <message>
        <source>Automatic</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>Samples of each trial. Automatic is 1 to 9, with more for a promising trial</source>
        <translation>每次试验的样本数。自动为 1 到 9，越有希望的试验越多</translation>
    </message>
    <message>
        <source>Repeats</source>
        <translation>样本数</translation>
    </message>
    <message>
        <source>Seconds allowed for building a trial, and for one run of it</source>
        <translation>构建一次试验以及运行它一次各自允许的秒数</translation>
    </message>
    <message>
        <source>Time-out</source>
        <translation>超时</translation>
    </message>
    <message>
        <source>What a timed run finds in the caches</source>
        <translation>计时运行开始时缓存的状态</translation>
    </message>
    <message>
        <source>Caches</source>
        <translation>缓存</translation>
    </message>
    <message>
        <source>As in the model</source>
        <translation>与模型中一致</translation>
    </message>
    <message>
        <source>Warm</source>
        <translation>热缓存</translation>
    </message>
    <message>
        <source>Cold</source>
        <translation>冷缓存</translation>
    </message>
    <message>
        <source>The LSTM alone chooses. Measured records outrank its predictions</source>
        <translation>仅由 LSTM 选择。实测的记录优先于它的预测</translation>
    </message>
    <message>
        <source>Predict, and measure nothing</source>
        <translation>只预测，不测量</translation>
    </message>
    <message>
        <source>Time the whole model at the end</source>
        <translation>结束时为整个模型计时</translation>
    </message>
    <message>
        <source>Time each layer and leave in float those that int8 slows down</source>
        <translation>为每层计时，让用 int8 反而更慢的层保持浮点</translation>
    </message>
    <message>
        <source>End by timing the whole model, with and without the records</source>
        <translation>结束时为整个模型计时，分别使用和不使用调优记录</translation>
    </message>
    <message>
        <source>Calibrate on only the first so many samples, which is quicker</source>
        <translation>只用最前面的这些样本校准，这样更快</translation>
    </message>
    <message>
        <source>Samples to use</source>
        <translation>使用的样本数</translation>
    </message>
    <message>
        <source>All</source>
        <translation>全部</translation>
    </message>
    <message>
        <source>Real inputs: the sizes to plan for, and the data for checks, timing and calibration</source>
        <translation>真实输入：提供规划所用的大小，以及检查、计时和校准所用的数据</translation>
    </message>
    <message>
        <source>NumPy arrays (*.npz *.npy)</source>
        <translation>NumPy 数组 (*.npz *.npy)</translation>
    </message>
    <message>
        <source>Plan for the samples&apos; sizes, besides using their data</source>
        <translation>除使用样本的数据外，也按其大小规划</translation>
    </message>
    <message>
        <source>Plan for the samples&apos; sizes</source>
        <translation>按样本的大小规划</translation>
    </message>
    <message>
        <source>A sample</source>
        <translation>样本</translation>
    </message>
    <message>
        <source>Round the operands of large products to this type, with no check of the error</source>
        <translation>把大型乘积的操作数舍入为此类型，不检查误差</translation>
    </message>
    <message>
        <source>Precision</source>
        <translation>精度</translation>
    </message>
    <message>
        <source>Lower the layers&apos; precision as far as keeps each output within this relative error</source>
        <translation>在各输出不超出此相对误差的前提下，尽量降低各层的精度</translation>
    </message>
    <message>
        <source>Largest error</source>
        <translation>最大误差</translation>
    </message>
    <message>
        <source>Stop after this many seconds. With no limit on time or trials, a run stops once little is left, within five minutes</source>
        <translation>经过这么多秒后停止。若不限时间和试验次数，则在收益所剩无几时停止，最长五分钟</translation>
    </message>
    <message>
        <source>Time the other answers to the passes&apos; choices, before the schedules</source>
        <translation>在搜索调度之前，先为图选择的其他答案计时</translation>
    </message>
    <message>
        <source>Search the graph&apos;s choices too</source>
        <translation>同时搜索图选择</translation>
    </message>
    <message>
        <source>Start XGBoost or LightGBM from trees that were trained on many kernels</source>
        <translation>让 XGBoost 或 LightGBM 从在许多内核上训练过的树开始</translation>
    </message>
    <message>
        <source>Start from a prior</source>
        <translation>从先验开始</translation>
    </message>
    <message>
        <source>A file written by hone cost-model train-prior</source>
        <translation>由 hone cost-model train-prior 写出的文件</translation>
    </message>
    <message>
        <source>Prior</source>
        <translation>先验</translation>
    </message>
    <message>
        <source>Priors (*.json)</source>
        <translation>先验 (*.json)</translation>
    </message>
</context>
</TS>
