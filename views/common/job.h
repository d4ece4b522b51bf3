#pragma once

#include <QObject>
#include <QString>
#include <functional>
#include <memory>
#include <utility>

#include "support/progress.h"

namespace hone {

// Why a job failed.
struct Problem {
  QString message;
  bool internal = false;  // A fault in Hone, as opposed to something the user can mend.
};

// What running work may use, from its own thread.
struct JobContext {
  Progress progress;
  std::function<void(std::function<void()>)>
      post;  // Calls on the GUI thread, unless the run is stale by then.
};

// One line of background work, such as "open a file". Each run has a number and a stop token. A newer run,
// cancel() or destruction makes a run stale: it is asked to stop, nothing waits for it, and whatever it still
// sends is dropped. Work must therefore own everything that it reads.
class Job : public QObject {
  Q_OBJECT

 public:
  enum class Overlap : uint8_t {
    Never,    // A run begins once the stale one has ended, and only the newest waits.
    Allowed,  // A run begins at once.
  };

  explicit Job(Overlap overlap = Overlap::Never);
  ~Job() override;

  // Calls `work(const JobContext&)` on another thread, then `done(result)` on this one.
  template <typename Work, typename Done>
  void start(Work work, Done done) {
    submit([work = std::move(work), done = std::move(done)](const JobContext& context) -> Delivery {
      return [done, result = work(context)]() mutable { done(std::move(result)); };
    });
  }

  void stop();    // Asks the work to end early. A result that it still returns is delivered.
  void cancel();  // Makes the run stale.
  bool isRunning() const { return running_; }
  bool isAtWork() const { return running_ || threadsAtWork_ > 0; }  // A stale run counts until it has ended.
  bool isStopping() const { return running_ && stop_.stop_requested(); }

 signals:
  void stateChanged();
  void staleRunEnded();
  void progressed(double fraction);
  void failed(const hone::Problem& problem);

 private:
  using Delivery = std::function<void()>;
  using Run = std::function<Delivery(const JobContext&)>;
  class Mailbox;
  struct Outcome;

  void submit(Run run);
  void launch(Run run);
  JobContext makeContext();
  static Outcome attempt(const Run& run, const JobContext& context);
  void finish(uint64_t number, const Outcome& outcome);

  Overlap overlap_;
  std::shared_ptr<Mailbox> mailbox_;
  std::stop_source stop_;
  uint64_t number_ = 0;
  bool running_ = false;
  int threadsAtWork_ = 0;
  Run waiting_;
};

void runInBackground(std::function<void()> work);

// Blocks until all work, stale or not, has ended. For the end of main(), once the window is gone.
void waitForBackgroundWork();

// Shares a value so large that freeing it would stall the GUI thread.
template <typename T>
std::shared_ptr<const T> shareLarge(T value) {
  return {new T(std::move(value)), [](const T* unused) { runInBackground([unused] { delete unused; }); }};
}

}  // namespace hone
