import { Button, Group, Modal, Stack, Table, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";
import { answer, api, type Schema } from "../api/client";
import { area, count, moment } from "../shared/format";
import { Gallery } from "../shared/Gallery";
import { Loaded } from "../shared/Loaded";
import { Plot } from "../shared/Plot";
import { CLASSES, useStudy } from "../studies/studies";
import { figure, interval } from "./models";
import { FiguresTable, FrocPlot } from "./SideBySide";
import { SpotCrop, viewOf } from "./SpotCrop";

const RATES = {
  auc: "AUC",
  accuracy: "Accuracy",
  precision: "Precision: of positive calls, those that are right",
  recall: "Recall: of positives, those found",
  specificity: "Specificity: of negatives, those cleared",
  f1: "F1",
} as const;

function Errors({ evaluation }: { evaluation: Schema<"Evaluation"> }) {
  const [study, navigate] = [useStudy(), useNavigate()];
  const [isOpen, { open, close }] = useDisclosure();
  const [at, setAt] = useState(0);
  const errors = useQuery({
    queryKey: ["errors", evaluation.id],
    queryFn: () =>
      answer(
        api.GET("/api/evaluations/{evaluation_id}/errors", { params: { path: { evaluation_id: evaluation.id } } }),
      ),
  });
  const actions = [
    {
      key: "Enter",
      label: "Open in the viewer",
      run: (error: Schema<"ModelError">) => void navigate(viewOf(study.id, error)),
    },
  ];
  return (
    <>
      <Button size="xs" variant="default" onClick={open}>
        See the worst errors
      </Button>
      <Modal
        opened={isOpen}
        onClose={close}
        title={`Worst errors at ${evaluation.center.name}`}
        size={1150}
        yOffset={12}
      >
        <Loaded query={errors}>
          {(found) =>
            found.length === 0 ? (
              "There are none."
            ) : (
              <Gallery items={found} at={at} onMove={setAt} actions={actions}>
                {(error) => (
                  <>
                    <SpotCrop spot={error} />
                    <Text size="xs" fw={600}>
                      {error.is_miss ? "Missed lesion" : "False alarm"} ·{" "}
                      {error.fate === "scored" ? error.score.toFixed(2) : `skipped: ${error.fate.replace("_", " ")}`}
                    </Text>
                    <Text size="xs">{error.slide_name}</Text>
                  </>
                )}
              </Gallery>
            )
          }
        </Loaded>
      </Modal>
    </>
  );
}

function Confusion({ unit, confusion }: { unit: string; confusion: Schema<"Confusion"> | null }) {
  return (
    confusion && (
      <Table
        w="auto"
        withTableBorder
        withColumnBorders
        verticalSpacing={3}
        data={{
          head: [unit, "Called positive", "Called negative"],
          body: [
            ["Positive", confusion.true_positives, confusion.false_negatives],
            ["Negative", confusion.false_positives, confusion.true_negatives],
          ],
        }}
      />
    )
  );
}

function ClassConfusion({ confusion_um2 }: Schema<"ClassFigures">) {
  const names = Object.values(CLASSES).slice(0, 3);
  return (
    <Table
      w="auto"
      withTableBorder
      withColumnBorders
      verticalSpacing={3}
      data={{
        head: ["Outlined as", ...names.map((name) => `Taken for ${name.toLowerCase()}`)],
        body: confusion_um2.map((row, at) => [names[at], ...row.map(area)]),
      }}
    />
  );
}

export function Report({ evaluation }: { evaluation: Schema<"Evaluation"> }) {
  const { patients, patches, slides, lesion_patches_kept, classes, froc, ignored_under_um } = evaluation.performance;
  const unit = classes ? "Cells of 8 µm" : "Patches";
  const rows = [{ name: "Findings", about: "", performances: [evaluation.performance] }];
  const units = Object.entries({ [unit]: patches, Slides: slides });
  const curves = (curve: "roc" | "precision_recall") =>
    units.map(([name, figures]) => ({ name, points: figures[curve] }));
  return (
    <Stack gap="sm">
      <Text size="sm">
        {count(patients, "test patient")}, {moment(evaluation.created_at)}. In brackets are 95% intervals, from
        resampling patients.{" "}
        {classes
          ? `The epithelium mask held ${Math.round((100 * lesion_patches_kept) / (patches.positives || 1))}% of the lesion.`
          : `The filter kept ${lesion_patches_kept} of ${patches.positives} lesion patches.`}
        {!!ignored_under_um && ` FROC ignores lesions under ${ignored_under_um} µm.`}
      </Text>
      <Group align="flex-start">
        <Table
          flex="1 1 520px"
          w="auto"
          verticalSpacing={4}
          data={{
            head: ["", unit, "Slides"],
            body: Object.entries(RATES).map(([key, name]) => [
              name,
              ...[patches, slides]
                .map((figures) => figures[key as keyof typeof RATES])
                .map((rate) => `${figure(rate)} ${interval(rate)}`.replace(" ", "\u00a0")),
            ]),
          }}
        />
        <Plot
          title="ROC"
          x={{ label: "1 − specificity", max: 1 }}
          y={{ label: "Recall", max: 1 }}
          lines={curves("roc")}
        />
        <Plot
          title="Precision and recall"
          x={{ label: "Recall", max: 1 }}
          y={{ label: "Precision", max: 1 }}
          lines={curves("precision_recall")}
        />
      </Group>
      <FiguresTable rows={rows} />
      <Group align="flex-start">
        {froc && <FrocPlot rows={rows} />}
        {classes && <ClassConfusion {...classes} />}
        {units.slice(classes ? 1 : 0).map(([unit, { confusion }]) => (
          <Confusion key={unit} unit={unit} confusion={confusion} />
        ))}
        <Errors evaluation={evaluation} />
      </Group>
    </Stack>
  );
}
