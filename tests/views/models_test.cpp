// The data behind the widgets: item models and syntax tokens.

#include <QAbstractItemModelTester>
#include <QSortFilterProxyModel>
#include <QTest>
#include <algorithm>

#include "views/common/text.h"
#include "views/kernels/syntax.h"
#include "views/kernels/task_table_model.h"

namespace hone {
namespace {

QString textAt(const QAbstractItemModel& model, int row, int column) {
  return model.index(row, column).data().toString();
}

QStringList tokensOf(const QString& line, Language language, TokenKind kind) {
  QStringList found;
  for (const Token& token : tokenize(line, language)) {
    if (token.kind == kind) {
      found << line.mid(token.start, token.length);
    }
  }
  return found;
}

}  // namespace

class ModelsTest : public QObject {
  Q_OBJECT

  ModelPtr model_;

 private slots:
  void initTestCase() {
    QLocale::setDefault(QLocale::c());
    model_ = std::make_shared<Model>(openModel(HONE_SAMPLE_MODEL));
  }

  void tasksSortByValueAndFollowSchedules() {
    TaskTableModel tasks;
    QSortFilterProxyModel sorted;
    sorted.setSourceModel(&tasks);
    sorted.setSortRole(TableModel::kSortRole);
    const QAbstractItemModelTester tester(&tasks);
    tasks.setModel(model_);
    sorted.sort(TaskTableModel::Flops);
    for (int row = 1; row < sorted.rowCount(); ++row) {
      const auto flopsAt = [&](int at) {
        return model_->tasks[sorted.mapToSource(sorted.index(at, 0)).row()].flops;
      };
      QVERIFY(flopsAt(row - 1) <= flopsAt(row));
    }

    std::vector<ChosenSchedule> schedules(model_->tasks.size());
    schedules[1].tuned = true;
    tasks.setSchedules(schedules);
    QCOMPARE(textAt(tasks, 0, TaskTableModel::Tuned), "Default");
    QCOMPARE(textAt(tasks, 1, TaskTableModel::Tuned), "Tuned");
    schedules[1].source = ScheduleSource::DefaultWon;
    tasks.setSchedules(schedules);
    QCOMPARE(textAt(tasks, 1, TaskTableModel::Tuned), "Default won");
    tasks.setModel(model_);
    QVERIFY(tasks.scheduleOf(1) == nullptr);
  }

  void codeIsSplitIntoTokens() {
    const QString ir = "  %v1 = fadd <8 x float> %a, %b ; 2 adds";
    QCOMPARE(tokensOf(ir, Language::LlvmIr, TokenKind::Keyword), QStringList{"fadd"});
    QCOMPARE(tokensOf(ir, Language::LlvmIr, TokenKind::Name), QStringList({"%v1", "%a", "%b"}));
    QCOMPARE(tokensOf(ir, Language::LlvmIr, TokenKind::Number), QStringList{"8"});
    QCOMPARE(tokensOf(ir, Language::LlvmIr, TokenKind::Comment), QStringList{"; 2 adds"});
    QCOMPARE(tokensOf("split out x1 28 6", Language::Schedule, TokenKind::Number), QStringList({"28", "6"}));
    QCOMPARE(tokensOf("input a: f32[64]", Language::Kernel, TokenKind::Type), QStringList{"f32"});
  }

  void toolTipsShowMarkupAsText() { QVERIFY(plainToolTip("<b>x</b>").contains("&lt;b&gt;x")); }
};

}  // namespace hone

QTEST_GUILESS_MAIN(hone::ModelsTest)
#include "models_test.moc"
