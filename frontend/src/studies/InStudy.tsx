import { Anchor, Button, Divider, Group, Text } from "@mantine/core";
import type { ComponentProps } from "react";
import { Link, Outlet, useLocation, useParams } from "react-router";

import { Empty } from "../shared/Empty";
import { Loaded } from "../shared/Loaded";
import { Page } from "../shell/Page";
import { useStudies, useStudy } from "./studies";

const TABS = ["Slides", "Add slides", "Worklist", "Dashboard", "Hard negatives", "Models", "Jobs", "Settings"];

export function InStudy() {
  const id = Number(useParams().studyId);
  return (
    <Loaded query={useStudies()} frame={(waiting) => <Page title="Study">{waiting}</Page>}>
      {(studies) => {
        const study = studies.find((candidate) => candidate.id === id);
        if (study) return <Outlet key={id} context={study} />;
        return (
          <Page title="Study">
            <Empty title="This study does not exist, or you are not a member">
              <Anchor component={Link} to="/studies">
                See your studies
              </Anchor>
            </Empty>
          </Page>
        );
      }}
    </Loaded>
  );
}

/** Its routes are for members with at least that role. */
export function ForRole({ role }: { role: "reviewer" | "admin" }) {
  const study = useStudy();
  if (study.role === role || study.role === "admin") return <Outlet context={study} />;
  return (
    <StudyPage title="Not for your role">
      <Empty title={`This page is for the study's ${role}s`}>An admin can change your role.</Empty>
    </StudyPage>
  );
}

export function StudyPage(props: ComponentProps<typeof Page>) {
  const study = useStudy();
  const { pathname } = useLocation();
  const tabs = TABS.slice(0, { annotator: 3, reviewer: 5, admin: TABS.length }[study.role]);
  const navigation = (
    <Group component="nav" gap={2} wrap="nowrap" miw={0}>
      <Divider orientation="vertical" mr="sm" />
      <Text fw={600} mr="md" truncate maw={400} title={study.name}>
        {study.name}
      </Text>
      {tabs.map((tab) => {
        const path = `/studies/${study.id}/${tab.toLowerCase().replace(" ", "-")}`;
        const isHere = pathname.replace("onboarding", "models").startsWith(path);
        return (
          <Button
            key={tab}
            px={8}
            flex="none"
            component={Link}
            to={path}
            variant={isHere ? "light" : "subtle"}
            color={isHere ? undefined : "gray"}
            c={isHere ? undefined : "dark"}
            aria-current={isHere ? "page" : undefined}
          >
            {tab}
          </Button>
        );
      })}
    </Group>
  );
  return <Page {...props} navigation={navigation} />;
}
