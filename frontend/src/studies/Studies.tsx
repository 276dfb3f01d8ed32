import { Badge, Button, Card, Group, SimpleGrid, Text, TextInput } from "@mantine/core";
import { Link, Navigate, useNavigate } from "react-router";

import { answer, api } from "../api/client";
import { refresh } from "../api/queryClient";
import { usePerson } from "../session/session";
import { Empty } from "../shared/Empty";
import { FormButton } from "../shared/Form";
import { Loaded } from "../shared/Loaded";
import { Page } from "../shell/Page";
import { ProtocolInput } from "./ProtocolInput";
import { homeIn, useStudies } from "./studies";

/** Someone with one study goes straight to their work in it. */
export function Landing() {
  return (
    <Loaded query={useStudies()} frame={(waiting) => <Page title="Studies">{waiting}</Page>}>
      {([first, second]) => <Navigate to={first && !second ? homeIn(first) : "/studies"} replace />}
    </Loaded>
  );
}

function NewStudy() {
  const navigate = useNavigate();
  return (
    <FormButton
      title="New study"
      submitLabel="Create study"
      onSubmit={async ({ text }) => {
        const body = { name: text("name"), protocol_source: text("protocol") };
        const study = await answer(api.POST("/api/studies", { body }));
        await refresh("studies");
        await navigate(homeIn(study));
      }}
    >
      <TextInput name="name" label="Name" required maxLength={50} data-autofocus />
      <ProtocolInput />
    </FormButton>
  );
}

export function Studies() {
  const { is_site_admin: isSiteAdmin, is_center_admin } = usePerson();
  const actions = (
    <>
      <Button component={Link} to="/people" variant="default">
        Centers and people
      </Button>
      {isSiteAdmin && <NewStudy />}
    </>
  );
  return (
    <Page title="Studies" actions={(isSiteAdmin || is_center_admin) && actions}>
      <Loaded query={useStudies()}>
        {(studies) =>
          studies.length === 0 ? (
            <Empty title="No studies yet">
              {isSiteAdmin
                ? "A study joins slides, people and a protocol of labels. Start with “New study”."
                : "Ask a study's admin to add you to it."}
            </Empty>
          ) : (
            <SimpleGrid cols={{ base: 1, sm: 2, lg: 3 }}>
              {studies.map((study) => (
                <Card key={study.id} component={Link} to={homeIn(study)} withBorder>
                  <Group justify="space-between">
                    <Text fw={600}>{study.name}</Text>
                    <Badge>{study.role}</Badge>
                  </Group>
                  <Text size="sm">{study.protocol.name}</Text>
                  <Text size="sm" c="gray.7">
                    {study.centers.map((center) => center.name).join(", ") || "No slides yet"}
                  </Text>
                </Card>
              ))}
            </SimpleGrid>
          )
        }
      </Loaded>
    </Page>
  );
}
