import { Box, Button, Container, Group, Menu, Stack, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Link } from "react-router";

import { signOut, usePerson } from "../session/session";
import { Brand } from "./Brand";
import { Notices } from "./Notices";

interface Props {
  title: string;
  navigation?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** The frame of every screen but the viewer. */
export function Page({ title, navigation, actions, children }: Props) {
  const person = usePerson();
  const places = [
    [true, "/account", "Your account"],
    [person.is_center_admin && person.center, `/centers/${person.center}`, "Your center"],
    [person.is_site_admin || person.is_center_admin, "/people", "Centers and people"],
    [person.is_site_admin, "/server", "Server"],
  ] as const;
  useDocumentTitle(`${title} · Lamina`);
  return (
    <Box mih="100vh" bg="gray.0">
      <Group component="header" h={52} px="md" bg="white" wrap="nowrap" style={{ boxShadow: "0 1px 0 #dee2e6" }}>
        <Brand />
        {navigation}
        <Group ml="auto" gap={0} wrap="nowrap">
          <Notices />
        </Group>
        <Menu position="bottom-end">
          <Menu.Target>
            <Button variant="subtle" color="gray" c="dark" flex="none" px="xs" maw={200}>
              {person.display_name} ▾
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item component={Link} to="/studies">
              All studies
            </Menu.Item>
            {places.map(
              ([shown, path, name]) =>
                shown && (
                  <Menu.Item key={path} component={Link} to={path}>
                    {name}
                  </Menu.Item>
                ),
            )}
            <Menu.Item onClick={() => void signOut()}>Sign out</Menu.Item>
          </Menu.Dropdown>
        </Menu>
      </Group>
      <Container component="main" size={1500} py="lg">
        <Stack>
          <Group justify="space-between" mih={36}>
            <Title order={1} size="h3">
              {title}
            </Title>
            <Group gap="xs">{actions}</Group>
          </Group>
          {children}
        </Stack>
      </Container>
    </Box>
  );
}
