import { Anchor, Box, Button, Group, Image, Paper, Stack, Text, UnstyledButton } from "@mantine/core";
import { Link } from "react-router";
import type { Schema } from "../api/client";
import { ResultBadges } from "../shared/CallBadge";
import { count, riskScore } from "../shared/format";
import { RegionCrop } from "../shared/RegionCrop";
import { useStudy } from "../studies/studies";
import { VerdictBadge } from "./findings";
import { SignOff } from "./SignOff";

const SIDE = 150;
const CALLS: Record<string, string> = {
  positive: "positive",
  none: "with no call",
  negative: "negative",
  unassessable: "not assessed",
  unscreened: "not screened",
};

interface Props {
  row: Schema<"WorklistRow">;
  isCase: boolean;
  onReview: (finding: number) => void;
}

export function Row({ row: { slide, result, findings, verdicts, case_calls }, isCase, onReview }: Props) {
  const viewer = `/studies/${useStudy().id}/slides/${slide.id}`;
  const total = Object.values(verdicts).reduce((sum, each) => sum + each, 0);
  const decided = ["confirmed", "dismissed"].flatMap((verdict) =>
    verdicts[verdict] ? `, ${verdicts[verdict]} ${verdict}` : [],
  );
  return (
    <Paper component="article" aria-label={slide.name} withBorder p="xs">
      <Group align="flex-start" wrap="nowrap" gap="sm">
        <Image
          src={`/api/slides/${slide.id}/thumbnail.jpeg`}
          alt=""
          w={SIDE}
          h={result?.cell_px ? SIDE : 80}
          fit="contain"
          flex="none"
          bg="#f3f3f3"
          loading="lazy"
        />
        <Stack gap={4} flex={findings.length ? "0 1 480px" : 1} miw={0} align="flex-start">
          <Group gap={6}>
            <Anchor component={Link} to={viewer} state={{ from: `worklist${location.search}` }} fw={600}>
              {slide.name}
            </Anchor>
            {result && <ResultBadges result={result} />}
          </Group>
          <Text size="xs" c="gray.7">
            {[
              slide.center,
              slide.patient_number && `patient ${slide.patient_number}`,
              result && `model ${result.model}`,
            ]
              .filter(Boolean)
              .join(" · ")}
          </Text>
          {result?.cell_px && (
            <Text size="sm">
              {count(total, "finding")}
              {decided.join("")}
              {result.ratio !== null && ` · ${riskScore(result.ratio)}`}
            </Text>
          )}
          {result?.remark && <Text size="sm">{result.remark}</Text>}
          {isCase && (
            <Anchor size="sm" component={Link} to={`?case=${slide.case_id}`}>
              Slides of {slide.case}:{" "}
              {Object.entries(CALLS)
                .flatMap(([call, words]) => (case_calls[call] ? `${case_calls[call]} ${words}` : []))
                .join(", ")}
            </Anchor>
          )}
          {result && (
            <Group gap="xs" mt={4}>
              {total > 0 && (
                <Button size="xs" variant="light" onClick={() => onReview(0)}>
                  Review the findings
                </Button>
              )}
              <SignOff result={result} />
            </Group>
          )}
        </Stack>
        {findings.map((finding, index) => (
          <UnstyledButton key={finding.id} w={SIDE} flex="none" pos="relative" onClick={() => onReview(index)}>
            <RegionCrop slideId={slide.id} mpp={slide.mpp} region={finding} label={`Finding ${finding.rank}`} />
            <Box pos="absolute" bottom={0} left={0} bg="white" px={4} fz="xs" fw={600}>
              {finding.score.toFixed(2)} <VerdictBadge {...finding} />
            </Box>
          </UnstyledButton>
        ))}
      </Group>
    </Paper>
  );
}
