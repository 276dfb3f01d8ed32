import { Badge, Box, Card, Center, Checkbox, Group, Image, Text } from "@mantine/core";
import { Link } from "react-router";
import { STAGES } from "../annotations/states";
import type { Schema } from "../api/client";
import { ResultBadges } from "../shared/CallBadge";
import { count } from "../shared/format";

export const PROBLEMS: Record<Schema<"Problem">["kind"], string> = {
  missing: "File moved or missing",
  changed: "File changed",
  preparing: "Being prepared",
  unprepared: "Not prepared",
};

interface Props {
  row: Schema<"SlideRow">;
  listQuery: string;
  isInBin: boolean;
  isSelected: boolean;
  onToggle: (isRange: boolean) => void;
}

export function SlideCard({ row, listQuery, isInBin, isSelected, onToggle }: Props) {
  const { slide, result } = row;
  const hasPicture = !isInBin && slide.problem?.kind !== "preparing" && slide.problem?.kind !== "unprepared";
  const look = { withBorder: true, padding: "xs", h: "100%", bg: isSelected ? "indigo.0" : undefined };
  const content = (
    <>
      <Center h={150} bg="#f3f3f3" mx={-10} mt={-10} fz="sm" c="gray.7">
        {hasPicture ? (
          <Image src={`/api/slides/${slide.id}/thumbnail.jpeg`} alt="" h={150} fit="contain" loading="lazy" />
        ) : (
          isInBin && "In the bin"
        )}
      </Center>
      <Text fw={600} size="sm" mt={6} truncate>
        {slide.name}
      </Text>
      <Text size="xs" c="gray.7" truncate title={slide.file_name ?? undefined}>
        {[
          slide.patient_number ? `Patient ${slide.patient_number}` : (slide.file_name ?? slide.center),
          slide.stain,
          slide.diagnosis,
        ]
          .filter(Boolean)
          .join(" · ")}
      </Text>
      <Text size="xs" c="gray.7">
        {count(row.approved + row.unsettled, "outline")}
        {row.unsettled > 0 && `, ${row.unsettled} unsettled`}
        {row.is_exhaustive && " · complete"}
      </Text>
      <Text size="xs" c="gray.7" truncate>
        {[...new Set(row.assignments.map(({ name }) => name))].join(", ")}
      </Text>
      <Group gap={4} mt={6}>
        {slide.problem && (
          <Badge color={slide.problem.kind === "preparing" ? "gray" : "red"}>{PROBLEMS[slide.problem.kind]}</Badge>
        )}
        {result && <ResultBadges result={result} />}
        {row.stage !== "unmarked" && <Badge color={STAGES[row.stage].color}>{STAGES[row.stage].label}</Badge>}
        {slide.is_test && <Badge color="gray">Test patient</Badge>}
        {!slide.has_patient && <Badge color="orange">No patient</Badge>}
        {slide.mpp === null && <Badge color="orange">Scale unknown</Badge>}
      </Group>
    </>
  );
  return (
    <Box pos="relative">
      {isInBin ? (
        <Card {...look}>{content}</Card>
      ) : (
        <Card {...look} component={Link} to={`${slide.id}`} state={{ listQuery }}>
          {content}
        </Card>
      )}
      <Checkbox
        pos="absolute"
        top={6}
        left={6}
        aria-label={`Select ${slide.name}`}
        checked={isSelected}
        onChange={({ nativeEvent }) => onToggle((nativeEvent as MouseEvent).shiftKey)}
      />
    </Box>
  );
}
