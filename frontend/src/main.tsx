import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";

import "./shell/print.css";
import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";

import { queryClient } from "./api/queryClient";
import { Screens } from "./shell/Screens";
import { darkerText, theme } from "./shell/theme";

// The content security policy allows only inline styles that carry this. Dialogs read it from the global.
const nonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "";
Object.assign(window, { __webpack_nonce__: nonce });

createRoot(document.getElementById("root") as HTMLElement).render(
  <MantineProvider theme={theme} cssVariablesResolver={darkerText} getStyleNonce={() => nonce}>
    <Notifications position="bottom-center" />
    <QueryClientProvider client={queryClient}>
      <BrowserRouter>
        <Screens />
      </BrowserRouter>
    </QueryClientProvider>
  </MantineProvider>,
);
