#include "views/tuning/records_offer.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "driver/compile/find_records.h"
#include "views/common/settings.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {

RecordsOffer::RecordsOffer(Document& document) : document_(document), text_(makeLabel()) {
  setObjectName("recordsOffer");
  text_->setWordWrap(true);
  QAction* use = makeAction(this, "useOfferedRecords", tr("Use Its Records"));
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(text_);
  column->addWidget(makeButton(use));
  hide();
  connect(use, &QAction::triggered, this, [this] { document_.setRecordsFile(database_); });
  connect(&document, &Document::schedulesChanged, this, &RecordsOffer::look);
  connect(&document, &Document::modelChanged, this, &RecordsOffer::look);
  // A run is about to give it records of its own.
  connect(&document, &Document::activityChanged, this, [this] { setEnabled(document_.canStartTiming()); });
}

void RecordsOffer::look() {
  job_.cancel();
  hide();
  if (document_.schedules().empty() || !document_.compileOptions().tuningRecords.empty()) {
    return;
  }
  const std::filesystem::path folder = toPath(defaultRecordsFile(document_.file())).parent_path();
  job_.start([folder, model = document_.model(), target = document_.target()](
                 const JobContext& job) { return findRecords(folder, *model, target, job.progress); },
             [this](const std::optional<FoundRecords>& found) {
               if (found) {
                 database_ = pathText(found->database);
                 text_->setText(tr("You have tuned %L1 of these kernels for %2.")
                                    .arg(found->kernels)
                                    .arg(pathText(std::filesystem::path(found->model).filename())));
                 show();
               }
             });
}

}  // namespace hone
