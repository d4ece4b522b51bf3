<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_TW">
<context>
    <name>Field</name>
    <message>
        <source>Also write LIB_example.c, a program that runs the library</source>
        <translation>同時寫出 LIB_example.c，一個執行該函式庫的程式</translation>
    </message>
    <message>
        <source>Also write a C example</source>
        <translation>同時寫出 C 範例</translation>
    </message>
    <message>
        <source>Also write LIB_loader.py, which runs the library on NumPy arrays</source>
        <translation>同時寫出 LIB_loader.py，它以 NumPy 陣列執行該函式庫</translation>
    </message>
    <message>
        <source>Also write a Python loader</source>
        <translation>同時寫出 Python 載入器</translation>
    </message>
    <message>
        <source>First compare the library with the unoptimised graph, and time it. This machine must be able to run it</source>
        <translation>先將函式庫與未最佳化的計算圖比較並計時。本機必須能執行該函式庫</translation>
    </message>
    <message>
        <source>Check and time it first</source>
        <translation>先檢查並計時</translation>
    </message>
    <message>
        <source>Starts each function&apos;s name, so that one program can link several models</source>
        <translation>做為每個函式名稱的開頭，讓一個程式可以連結多個模型</translation>
    </message>
    <message>
        <source>Prefix</source>
        <translation>前綴</translation>
    </message>
    <message>
        <source>The name that the library will be installed under, as in libnet.so.1</source>
        <translation>函式庫安裝後的名稱，例如 libnet.so.1</translation>
    </message>
    <message>
        <source>Soname</source>
        <translation>Soname</translation>
    </message>
    <message>
        <source>None</source>
        <translation>無</translation>
    </message>
    <message>
        <source>The weights of a Darknet .cfg</source>
        <translation>Darknet .cfg 的權重</translation>
    </message>
    <message>
        <source>Weights</source>
        <translation>權重</translation>
    </message>
    <message>
        <source>The .weights file beside the .cfg</source>
        <translation>.cfg 旁邊的 .weights 檔案</translation>
    </message>
    <message>
        <source>Weights (*.weights)</source>
        <translation>權重 (*.weights)</translation>
    </message>
    <message>
        <source>The formula of the original Darknet, or of its YOLOv4 fork</source>
        <translation>使用原版 Darknet 的公式，還是其 YOLOv4 分支的公式</translation>
    </message>
    <message>
        <source>Batch norm</source>
        <translation>批次正規化</translation>
    </message>
    <message>
        <source>As the files suggest</source>
        <translation>依檔案判斷</translation>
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
        <translation>將這些內部張量設為輸入，例如 a,b:i64</translation>
    </message>
    <message>
        <source>Added inputs</source>
        <translation>新增的輸入</translation>
    </message>
    <message>
        <source>Cut the model at these tensors, as in a,b</source>
        <translation>在這些張量處截斷模型，例如 a,b</translation>
    </message>
    <message>
        <source>Outputs</source>
        <translation>輸出</translation>
    </message>
    <message>
        <source>The file&apos;s own</source>
        <translation>檔案原有的輸出</translation>
    </message>
    <message>
        <source>7 bits are faster on a CPU with no VNNI</source>
        <translation>在沒有 VNNI 的 CPU 上，7 位元更快</translation>
    </message>
    <message>
        <source>8 bits</source>
        <translation>8 位元</translation>
    </message>
    <message>
        <source>7 bits: faster with no VNNI</source>
        <translation>7 位元：沒有 VNNI 時較快</translation>
    </message>
    <message>
        <source>Samples</source>
        <translation>樣本</translation>
    </message>
    <message>
        <source>NumPy archives (*.npz)</source>
        <translation>NumPy 封存檔 (*.npz)</translation>
    </message>
    <message>
        <source>How the range of each layer&apos;s input is chosen</source>
        <translation>如何選取每層輸入的範圍</translation>
    </message>
    <message>
        <source>Ranges</source>
        <translation>範圍</translation>
    </message>
    <message>
        <source>Smallest to largest</source>
        <translation>最小值到最大值</translation>
    </message>
    <message>
        <source>Percentile</source>
        <translation>百分位數</translation>
    </message>
    <message>
        <source>Least KL divergence</source>
        <translation>最小 KL 散度</translation>
    </message>
    <message>
        <source>The percentage of the values that a range holds</source>
        <translation>範圍所包含的數值的百分比</translation>
    </message>
    <message>
        <source>A noisier layer stays in float</source>
        <translation>雜訊更大的層保持浮點</translation>
    </message>
    <message>
        <source>Least SNR</source>
        <translation>最低訊噪比</translation>
    </message>
    <message>
        <source>Leave a layer in float where that is faster</source>
        <translation>浮點較快的層保持浮點</translation>
    </message>
    <message>
        <source>Source</source>
        <translation>來源</translation>
    </message>
    <message>
        <source>Random values</source>
        <translation>隨機值</translation>
    </message>
    <message>
        <source>A picture</source>
        <translation>圖片</translation>
    </message>
    <message>
        <source>File</source>
        <translation>檔案</translation>
    </message>
    <message>
        <source>Labels</source>
        <translation>標籤</translation>
    </message>
    <message>
        <source>Optional; one label a line</source>
        <translation>選填；每行一個標籤</translation>
    </message>
    <message>
        <source>Text files (*.txt)</source>
        <translation>文字檔 (*.txt)</translation>
    </message>
    <message>
        <source>Fixes the numbers that the model&apos;s random operators draw</source>
        <translation>固定模型的亂數運算子所產生的數值</translation>
    </message>
    <message>
        <source>New each time</source>
        <translation>每次不同</translation>
    </message>
    <message>
        <source>Compare with</source>
        <translation>比較對象</translation>
    </message>
    <message>
        <source>Nothing</source>
        <translation>無</translation>
    </message>
    <message>
        <source>The unoptimised graph</source>
        <translation>未最佳化的計算圖</translation>
    </message>
    <message>
        <source>Outputs from a file</source>
        <translation>檔案中的輸出</translation>
    </message>
    <message>
        <source>An .npz file, by output name or output_0, …</source>
        <translation>.npz 檔案，依輸出名稱或 output_0 等對應</translation>
    </message>
    <message>
        <source>Time it, tuned beside untuned</source>
        <translation>計時，比較調校前後</translation>
    </message>
    <message>
        <source>host is this machine. LLVM&apos;s name for any x86-64 or AArch64 CPU also works, and so do cuda and opencl</source>
        <translation>host 即本機。也可以使用 LLVM 對任一 x86-64 或 AArch64 CPU 的名稱，以及 cuda 和 opencl</translation>
    </message>
    <message>
        <source>Target</source>
        <translation>目標</translation>
    </message>
    <message>
        <source>Threads</source>
        <translation>執行緒</translation>
    </message>
    <message>
        <source>Every core</source>
        <translation>全部核心</translation>
    </message>
    <message>
        <source>Keep the library&apos;s file, and the weights that it prepares in memory, within this size, by passing over algorithms that enlarge the weights</source>
        <translation>略過會增大權重的演算法，使函式庫檔案及其在記憶體中準備的權重不超過此大小</translation>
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
        <translation>秒數</translation>
    </message>
    <message>
        <source>Stop after this many trials, across the model</source>
        <translation>整個模型的試驗達到此次數後停止</translation>
    </message>
    <message>
        <source>Trials</source>
        <translation>試驗</translation>
    </message>
    <message>
        <source>Leave a kernel after this many trials without a gain</source>
        <translation>某個核心函式連續這麼多次試驗都沒有提升時，不再調校它</translation>
    </message>
    <message>
        <source>Early stop</source>
        <translation>提前停止</translation>
    </message>
    <message>
        <source>Never</source>
        <translation>永不</translation>
    </message>
    <message>
        <source>Use the records that were tuned for the nearest number of threads</source>
        <translation>使用執行緒數最接近的調校紀錄</translation>
    </message>
    <message>
        <source>A name to show in the list of runs</source>
        <translation>顯示在執行清單中的名稱</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名稱</translation>
    </message>
    <message>
        <source>Tune for the number of threads that the library will run on</source>
        <translation>請依函式庫實際執行時的執行緒數調校</translation>
    </message>
    <message>
        <source>Start from these records. Without them, a run takes nothing from others</source>
        <translation>從這些紀錄開始。若不指定，本次執行不借用其他執行的結果</translation>
    </message>
    <message>
        <source>Start from</source>
        <translation>起始紀錄</translation>
    </message>
    <message>
        <source>Tuning records (*.db)</source>
        <translation>調校紀錄 (*.db)</translation>
    </message>
    <message>
        <source>How schedules are proposed. Random search is the baseline</source>
        <translation>如何提出排程。隨機搜尋是基準</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜尋</translation>
    </message>
    <message>
        <source>Evolution</source>
        <translation>演化</translation>
    </message>
    <message>
        <source>Beam, by the model</source>
        <translation>集束搜尋（依模型）</translation>
    </message>
    <message>
        <source>Beam, by execution</source>
        <translation>集束搜尋（依實測）</translation>
    </message>
    <message>
        <source>Monte Carlo tree</source>
        <translation>蒙地卡羅樹</translation>
    </message>
    <message>
        <source>Polyhedral (isl)</source>
        <translation>多面體（isl）</translation>
    </message>
    <message>
        <source>Random</source>
        <translation>隨機</translation>
    </message>
    <message>
        <source>Seeds the search and the cost model</source>
        <translation>搜尋與成本模型所用的亂數種子</translation>
    </message>
    <message>
        <source>Seed</source>
        <translation>亂數種子</translation>
    </message>
    <message>
        <source>Learns from the trials which schedules are worth timing</source>
        <translation>從試驗中學習哪些排程值得計時</translation>
    </message>
    <message>
        <source>Cost model</source>
        <translation>成本模型</translation>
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
        <translation>隨機評分</translation>
    </message>
    <message>
        <source>A file written by hone cost-model grid-search</source>
        <translation>由 hone cost-model grid-search 寫出的檔案</translation>
    </message>
    <message>
        <source>Parameters</source>
        <translation>參數</translation>
    </message>
    <message>
        <source>Built in</source>
        <translation>內建</translation>
    </message>
    <message>
        <source>Parameters (*.json)</source>
        <translation>參數 (*.json)</translation>
    </message>
    <message>
        <source>For the LSTM: a file that training or fine-tuning wrote</source>
        <translation>用於 LSTM：訓練或微調所寫入的檔案</translation>
    </message>
    <message>
        <source>What the cost model&apos;s training minimises. The built-in parameters have squared error</source>
        <translation>成本模型訓練時最小化的目標。內建參數使用平方誤差</translation>
    </message>
    <message>
        <source>Loss</source>
        <translation>損失函數</translation>
    </message>
    <message>
        <source>As in the parameters</source>
        <translation>與參數一致</translation>
    </message>
    <message>
        <source>Squared error</source>
        <translation>平方誤差</translation>
    </message>
    <message>
        <source>Ranking</source>
        <translation>排序</translation>
    </message>
    <message>
        <source>Runs of a kernel that are averaged into one sample. Automatic is enough for 0.2 ms</source>
        <translation>一個樣本取核心函式多少次執行的平均值。自動即足夠 0.2 ms 的次數</translation>
    </message>
    <message>
        <source>Number</source>
        <translation>每樣本次數</translation>
    </message>
    <message>
        <source>Automatic</source>
        <translation>自動</translation>
    </message>
    <message>
        <source>Samples of each trial. Automatic is 1 to 9, with more for a promising trial</source>
        <translation>每次試驗的樣本數。自動為 1 到 9，越有希望的試驗越多</translation>
    </message>
    <message>
        <source>Repeats</source>
        <translation>樣本數</translation>
    </message>
    <message>
        <source>Seconds allowed for building a trial, and for one run of it</source>
        <translation>建置一次試驗以及執行它一次各自允許的秒數</translation>
    </message>
    <message>
        <source>Time-out</source>
        <translation>逾時</translation>
    </message>
    <message>
        <source>What a timed run finds in the caches</source>
        <translation>計時執行開始時快取的狀態</translation>
    </message>
    <message>
        <source>Caches</source>
        <translation>快取</translation>
    </message>
    <message>
        <source>As in the model</source>
        <translation>與模型中一致</translation>
    </message>
    <message>
        <source>Warm</source>
        <translation>熱快取</translation>
    </message>
    <message>
        <source>Cold</source>
        <translation>冷快取</translation>
    </message>
    <message>
        <source>The LSTM alone chooses. Measured records outrank its predictions</source>
        <translation>僅由 LSTM 選擇。實測的紀錄優先於它的預測</translation>
    </message>
    <message>
        <source>Predict, and measure nothing</source>
        <translation>只預測，不量測</translation>
    </message>
    <message>
        <source>Time the whole model at the end</source>
        <translation>結束時為整個模型計時</translation>
    </message>
    <message>
        <source>Time each layer and leave in float those that int8 slows down</source>
        <translation>為每層計時，讓用 int8 反而更慢的層保持浮點</translation>
    </message>
    <message>
        <source>End by timing the whole model, with and without the records</source>
        <translation>結束時為整個模型計時，分別使用和不使用調校紀錄</translation>
    </message>
    <message>
        <source>Calibrate on only the first so many samples, which is quicker</source>
        <translation>只用最前面的這些樣本校準，這樣更快</translation>
    </message>
    <message>
        <source>Samples to use</source>
        <translation>使用的樣本數</translation>
    </message>
    <message>
        <source>All</source>
        <translation>全部</translation>
    </message>
    <message>
        <source>Real inputs: the sizes to plan for, and the data for checks, timing and calibration</source>
        <translation>真實輸入：提供規劃所用的大小，以及檢查、計時和校準所用的資料</translation>
    </message>
    <message>
        <source>NumPy arrays (*.npz *.npy)</source>
        <translation>NumPy 陣列 (*.npz *.npy)</translation>
    </message>
    <message>
        <source>Plan for the samples&apos; sizes, besides using their data</source>
        <translation>除了使用樣本的資料，也依其大小規劃</translation>
    </message>
    <message>
        <source>Plan for the samples&apos; sizes</source>
        <translation>依樣本的大小規劃</translation>
    </message>
    <message>
        <source>A sample</source>
        <translation>樣本</translation>
    </message>
    <message>
        <source>Round the operands of large products to this type, with no check of the error</source>
        <translation>把大型乘積的運算元捨入為此類型，不檢查誤差</translation>
    </message>
    <message>
        <source>Precision</source>
        <translation>精度</translation>
    </message>
    <message>
        <source>Lower the layers&apos; precision as far as keeps each output within this relative error</source>
        <translation>在各輸出不超出此相對誤差的前提下，盡量降低各層的精度</translation>
    </message>
    <message>
        <source>Largest error</source>
        <translation>最大誤差</translation>
    </message>
    <message>
        <source>Stop after this many seconds. With no limit on time or trials, a run stops once little is left, within five minutes</source>
        <translation>經過這麼多秒後停止。若不限時間與試驗次數，則在收益所剩無幾時停止，最長五分鐘</translation>
    </message>
    <message>
        <source>Time the other answers to the passes&apos; choices, before the schedules</source>
        <translation>在搜尋排程之前，先為圖選擇的其他答案計時</translation>
    </message>
    <message>
        <source>Search the graph&apos;s choices too</source>
        <translation>同時搜尋圖選擇</translation>
    </message>
    <message>
        <source>Start XGBoost or LightGBM from trees that were trained on many kernels</source>
        <translation>讓 XGBoost 或 LightGBM 從在許多核心函式上訓練過的樹開始</translation>
    </message>
    <message>
        <source>Start from a prior</source>
        <translation>從先驗開始</translation>
    </message>
    <message>
        <source>A file written by hone cost-model train-prior</source>
        <translation>由 hone cost-model train-prior 寫出的檔案</translation>
    </message>
    <message>
        <source>Prior</source>
        <translation>先驗</translation>
    </message>
    <message>
        <source>Priors (*.json)</source>
        <translation>先驗 (*.json)</translation>
    </message>
</context>
</TS>
