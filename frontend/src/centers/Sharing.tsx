import { Alert, Button, Group, List, Stack, Switch, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { count } from "../shared/format";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";
import { ChooseSlides } from "./ChooseSlides";

function WithStudy({ center_id, study }: { center_id: number; study: Schema<"Sharing"> }) {
  const path = { center_id, study_id: study.id };
  const change = useMutation({
    mutationFn: (call: () => Promise<unknown>) => call(),
    onSettled: () => refresh("sharing", "audit"),
  });
  const share = (is_shared: boolean, slides?: number[]) =>
    change.mutate(() =>
      api.POST("/api/centers/{center_id}/studies/{study_id}/slides", { params: { path }, body: { is_shared, slides } }),
    );
  const allow = (trains_for_others: boolean) =>
    change.mutate(() =>
      api.PUT("/api/centers/{center_id}/studies/{study_id}/consent", { params: { path }, body: { trains_for_others } }),
    );
  const warning = `Withdraw all ${count(study.shared, "slide")} from ${study.name}? Nobody there will see them, their outlines or their results until you share them again.`;
  return (
    <Stack gap={6} component="article" aria-label={study.name}>
      <Group gap="xs">
        <Text fw={600}>{study.name}</Text>
        <Text size="sm" mr="auto">
          sees {count(study.shared, "slide")}
          {study.withdrawn > 0 && `; ${study.withdrawn} withdrawn`}. Its centers: {study.centers.join(", ")}.
        </Text>
        <ChooseSlides path={path} name={study.name} share={share} />
        {study.withdrawn > 0 && (
          <Button size="xs" variant="default" onClick={() => share(true)}>
            Share them again
          </Button>
        )}
        <Button size="xs" variant="default" disabled={!study.shared} onClick={() => confirm(warning) && share(false)}>
          Withdraw all
        </Button>
      </Group>
      <Switch
        label="Models that learn from our slides may be used at other centers, and exported"
        checked={study.trains_for_others}
        onChange={({ target }) => allow(target.checked)}
      />
      {study.affected_models.length > 0 && (
        <Alert color="orange" p="xs" title="Models affected">
          <List size="sm">
            {study.affected_models.map(({ id, withdrawn_slides, is_confined, promoted_at }) => (
              <List.Item key={id}>
                Model {id}
                {promoted_at.length > 0 && ` (promoted at ${promoted_at.join(", ")})`}{" "}
                {[
                  withdrawn_slides && `learnt from ${count(withdrawn_slides, "withdrawn slide")}`,
                  is_confined && "now works only here",
                ]
                  .filter(Boolean)
                  .join(", and ")}
                .
              </List.Item>
            ))}
          </List>
          <Text size="xs" mt={4}>
            A model cannot unlearn, and files that were exported earlier cannot be called back. The study's admins have
            been told.
          </Text>
        </Alert>
      )}
    </Stack>
  );
}

export function Sharing({ centerId: center_id }: { centerId: number }) {
  const studies = useQuery({
    queryKey: ["sharing", center_id],
    queryFn: () => answer(api.GET("/api/centers/{center_id}/studies", { params: { path: { center_id } } })),
  });
  return (
    <Section title="What studies may do with its slides">
      <Loaded query={studies}>
        {(all) => (
          <Stack>
            {all.length === 0 && <Text size="sm">The center takes part in no study yet.</Text>}
            {all.map((study) => (
              <WithStudy key={study.id} center_id={center_id} study={study} />
            ))}
          </Stack>
        )}
      </Loaded>
    </Section>
  );
}
