#include "views/common/job.h"

#include <QThreadPool>
#include <mutex>
#include <optional>

#include "support/error.h"

namespace hone {
namespace {

// Far more than there are jobs, so that short work never queues behind a tuning run on a small machine.
constexpr int kBackgroundThreads = 32;

}  // namespace

// The threads' way back to a job, which they may outlive.
class Job::Mailbox {
 public:
  explicit Mailbox(Job* owner) : owner_(owner) {}

  void post(std::function<void()> message) {
    const std::lock_guard lock(mutex_);
    if (owner_ != nullptr) {
      QMetaObject::invokeMethod(owner_, std::move(message), Qt::QueuedConnection);
    }
  }

  void close() {
    const std::lock_guard lock(mutex_);
    owner_ = nullptr;
  }

 private:
  std::mutex mutex_;
  Job* owner_;
};

// Work that was stopped has neither.
struct Job::Outcome {
  Delivery delivery;
  std::optional<Problem> problem;
};

Job::Job(Overlap overlap) : overlap_(overlap), mailbox_(std::make_shared<Mailbox>(this)) {}

Job::~Job() {
  mailbox_->close();
  stop_.request_stop();
}

void Job::stop() {
  if (running_ && stop_.request_stop()) {
    emit stateChanged();
  }
}

void Job::cancel() {
  stop_.request_stop();
  ++number_;
  waiting_ = nullptr;
  if (std::exchange(running_, false)) {
    emit stateChanged();
  }
}

void Job::submit(Run run) {
  stop_.request_stop();
  stop_ = {};
  ++number_;
  running_ = true;
  if (overlap_ == Overlap::Never && threadsAtWork_ > 0) {
    waiting_ = std::move(run);
  } else {
    launch(std::move(run));
  }
  emit stateChanged();
}

void Job::launch(Run run) {
  ++threadsAtWork_;
  runInBackground(
      [this, run = std::move(run), context = makeContext(), mailbox = mailbox_, number = number_] {
        mailbox->post([this, number, outcome = attempt(run, context)] { finish(number, outcome); });
      });
}

JobContext Job::makeContext() {
  const auto post = [this, mailbox = mailbox_, number = number_](std::function<void()> message) {
    mailbox->post([this, number, message = std::move(message)] {
      if (number == number_) {
        message();
      }
    });
  };
  const auto report = [this, post](std::string_view /*activity*/, double fraction) {
    post([this, fraction] { emit progressed(fraction); });
  };
  return {.progress = {stop_.get_token(), report}, .post = post};
}

Job::Outcome Job::attempt(const Run& run, const JobContext& context) {
  try {
    return {.delivery = run(context)};
  } catch (const Cancelled&) {
    return {};
  } catch (const UserError& error) {
    return {.problem = Problem{QString::fromUtf8(error.what())}};
  } catch (const std::bad_alloc&) {
    return {.problem = Problem{tr("There is not enough memory.")}};
  } catch (const std::exception& error) {
    return {.problem = Problem{QString::fromUtf8(error.what()), /*internal=*/true}};
  }
}

void Job::finish(uint64_t number, const Outcome& outcome) {
  --threadsAtWork_;
  if (waiting_) {
    launch(std::exchange(waiting_, nullptr));
  }
  if (number != number_) {
    emit staleRunEnded();
    return;
  }
  running_ = false;
  if (outcome.problem) {
    emit failed(*outcome.problem);
  } else if (outcome.delivery) {
    outcome.delivery();
  }
  emit stateChanged();
}

void runInBackground(std::function<void()> work) {
  QThreadPool& pool = *QThreadPool::globalInstance();
  if (pool.maxThreadCount() < kBackgroundThreads) {
    pool.setMaxThreadCount(kBackgroundThreads);
  }
  pool.start(std::move(work));
}

void waitForBackgroundWork() { QThreadPool::globalInstance()->waitForDone(); }

}  // namespace hone
