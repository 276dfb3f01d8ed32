import { ColorSwatch, Group, Progress, SimpleGrid, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { STAGES } from "../annotations/states";
import { answer, api, type Schema } from "../api/client";
import { count, moment } from "../shared/format";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";
import { StudyPage } from "../studies/InStudy";
import { inStudy, useStudy } from "../studies/studies";

const QUESTIONS = { lesion: "Is there a lesion?", diagnosis: "Diagnosis" };

function Bar({ value, of, text, color }: { value: number; of: number; text: string; color?: string }) {
  return (
    <Group gap="xs" wrap="nowrap">
      <Progress w={110} value={(100 * Math.max(0, value)) / (of || 1)} color={color} aria-label={text} />
      <Text size="sm" style={{ whiteSpace: "nowrap" }}>
        {text}
      </Text>
    </Group>
  );
}

function Centers({ centers }: Schema<"Dashboard">) {
  const rows = centers.map(({ name, stages }) => {
    const total = Object.values(stages).reduce((sum, slides) => sum + slides, 0);
    const bar = (
      <Progress.Root size={22} miw={280}>
        {Object.entries(STAGES).map(([stage, { label, color }]) =>
          stages[stage] ? (
            <Progress.Section
              key={stage}
              value={(100 * stages[stage]) / total}
              color={`${color}.4`}
              aria-label={label}
              title={`${label}: ${stages[stage]}`}
            >
              <Progress.Label c="dark" fz="xs">
                {stages[stage]}
              </Progress.Label>
            </Progress.Section>
          ) : null,
        )}
      </Progress.Root>
    );
    const counted = Object.entries(STAGES).flatMap(([stage, { label }]) =>
      stages[stage] ? `${stages[stage]} ${label.toLowerCase()}` : [],
    );
    return [
      name,
      <>
        {bar}
        <Text size="xs">{counted.join(", ")}</Text>
      </>,
      count(total, "slide").replace(" ", "\u00a0"),
    ];
  });
  return (
    <Section title="Slides by center">
      {rows.length === 0 && <Text size="sm">The study has no slides yet.</Text>}
      <Table withRowBorders={false} data={{ body: rows }} />
      <Group gap="sm" mt="xs" style={{ rowGap: 2 }}>
        {Object.values(STAGES).map(({ label, color }) => (
          <Group key={label} gap={4}>
            <ColorSwatch size={10} withShadow={false} color={`var(--mantine-color-${color}-4)`} />
            <Text size="xs">{label}</Text>
          </Group>
        ))}
      </Group>
    </Section>
  );
}

function Figures(figures: Schema<"Dashboard">) {
  const { people, rounds, labels, kappas } = figures;
  const known = useStudy().protocol.labels;
  const largest = Math.max(...labels.map(({ area_mm2 }) => area_mm2));
  const most = Math.max(...rounds.map(({ slides }) => slides));
  const read = labels.filter(({ dice }) => dice !== null);
  return (
    <>
      <SimpleGrid cols={{ base: 1, lg: 2 }}>
        <Centers {...figures} />
        <Section title="Rounds to consensus">
          {rounds.length === 0 && <Text size="sm">No slide has yet gone through review to consensus.</Text>}
          <Table
            withRowBorders={false}
            w="auto"
            data={{
              body: rounds.map((bin) => [
                count(bin.rounds, "round"),
                <Bar value={bin.slides} of={most} text={count(bin.slides, "slide")} />,
              ]),
            }}
          />
        </Section>
        <Section title="Approved outlines by label">
          <Table
            verticalSpacing={4}
            data={{
              head: ["Label", "Outlines", "Slides", "Area"],
              body: labels.map(({ name, outlines, slides, area_mm2 }, at) => [
                name,
                outlines,
                slides,
                <Bar value={area_mm2} of={largest} color={known[at]?.colour} text={`${area_mm2.toFixed(2)} mm²`} />,
              ]),
            }}
          />
        </Section>
        <Section title="Agreement between blind readers">
          {read.length + kappas.length === 0 && (
            <Text size="sm">To measure agreement, select slides in the list and assign them to be read blind.</Text>
          )}
          <Table
            verticalSpacing={4}
            data={{
              body: [
                ...read.map(({ name, dice, slides_read }) => [
                  name,
                  "Dice",
                  count(slides_read, "slide").replace(" ", "\u00a0"),
                  <Bar value={dice ?? 0} of={1} text={dice?.toFixed(2) ?? ""} />,
                ]),
                ...kappas.map(({ question, readers, slides, kappa }) => [
                  QUESTIONS[question],
                  readers.length ? `Cohen's κ: ${readers.join(" and ")}` : "Fleiss' κ",
                  count(slides, "slide").replace(" ", "\u00a0"),
                  kappa === null ? "All answers were the same" : <Bar value={kappa} of={1} text={kappa.toFixed(2)} />,
                ]),
              ],
            }}
          />
        </Section>
      </SimpleGrid>
      <Section title="People">
        {people.length === 0 && <Text size="sm">An admin adds members under Settings.</Text>}
        <Table
          data={{
            head: [
              "Name",
              "Center",
              "Slides to mark",
              "Slides submitted",
              "Slides to review",
              "Outlines approved",
              "Decisions made",
            ],
            body: people.map((person) => [
              person.name,
              person.center,
              person.to_mark,
              person.submitted,
              person.to_review,
              person.approved_outlines,
              person.decisions,
            ]),
          }}
        />
      </Section>
    </>
  );
}

export function Dashboard() {
  const study = useStudy();
  const dashboard = useQuery({
    queryKey: ["dashboard", study.id],
    queryFn: () => answer(api.GET("/api/studies/{study_id}/dashboard", inStudy(study))),
  });
  return (
    <StudyPage
      title="Dashboard"
      actions={dashboard.data?.counted_at && <Text size="sm">Counted {moment(dashboard.data.counted_at)}</Text>}
    >
      <Loaded query={dashboard}>{(figures) => <Figures {...figures} />}</Loaded>
    </StudyPage>
  );
}
