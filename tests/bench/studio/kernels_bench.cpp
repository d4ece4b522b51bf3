// Whether long listings stall the window.

#include <QAction>
#include <QTest>

#include "bench/studio/harness.h"
#include "support/files.h"
#include "views/common/text.h"
#include "views/kernels/code_view.h"

using namespace hone;

namespace {

constexpr double kStallGoal = 100;

// Unrolls to tens of thousands of instructions.
constexpr const char* kHugeSchedule =
    "schedule 1\nsplit product k 64\nsplit product j 64\nunroll product j.1 k.1";

void waitForListings(StudioUser& user) {
  const auto* assembly = user.find<CodeView>("assemblyCode");
  spinUntil("the kernel is listed", [&] { return !assembly->lines().isEmpty() && !assembly->isStale(); });
}

void measureResNet() {
  StudioUser user;
  user.open(networkFile("resnet50v2"));
  user.press(Qt::Key_2, Qt::ControlModifier);
  waitForListings(user);
  const auto tasks = static_cast<int>(user.document().model()->tasks.size());
  const StallMeter stalls;
  const Stopwatch clock;
  for (int task = 0; task < tasks; ++task) {
    user.document().selection().selectTask(task);
    waitForListings(user);
  }
  reportFigure("Kernels: a ResNet-50 kernel down to assembly, mean", clock.seconds() * 1e3 / tasks, "ms");
  reportAtMost("Kernels: longest stall over ResNet-50's kernels", stalls.longestMilliseconds(), kStallGoal,
               "ms");
}

void measureHugeListing() {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "product.hk";
  writeFile(file,
            "kernel 1\ninput a: f32[8, 256]\ninput b: f32[256, 256]\n"
            "product[i: 8, j: 256] = sum(k: 256) a[i, k] * b[k, j]\n");
  StudioUser user;
  user.open(pathText(file));
  user.press(Qt::Key_2, Qt::ControlModifier);
  waitForListings(user);
  auto* llvmIr = user.find<CodeView>("llvmCode");
  const StallMeter stalls;
  user.document().selection().openSchedule(0, kHugeSchedule, "Huge");
  waitForListings(user);
  const auto act = [](const std::function<void()>& action) {
    action();
    spinFor(20);
  };
  while (user.find<QAction>("nextLoopStep")->isEnabled()) {
    act([&] { user.find<QAction>("nextLoopStep")->trigger(); });
  }
  act([&] { user.find<QAction>("findInCode")->trigger(); });
  act([&] { user.fill("codeSearch", "fmul"); });
  for (int page = 0; page < 20; ++page) {
    act([&] { QTest::keyClick(llvmIr, Qt::Key_PageDown); });
  }
  reportFigure("Kernels: lines in the long listing", static_cast<double>(llvmIr->lines().size()), "lines");
  reportAtMost("Kernels: longest stall in the long listing", stalls.longestMilliseconds(), kStallGoal, "ms");
}

}  // namespace

int main(int argc, char** argv) {
  return runBenchmark(argc, argv, [] {
    measureResNet();
    measureHugeListing();
  });
}
