// Real analytics and error libraries, each pointed at this site under a path that gives nothing away.
import * as amplitude from "@amplitude/analytics-browser";
import Bugsnag from "@bugsnag/browser";
import { datadogRum } from "@datadog/browser-rum";
import * as plausible from "@plausible-analytics/tracker";
import { AnalyticsBrowser } from "@segment/analytics-next";
import * as Sentry from "@sentry/browser";
import { newTracker, trackStructEvent } from "@snowplow/browser-tracker";
import mixpanel from "mixpanel-browser";
import posthog from "posthog-js";
import Rollbar from "rollbar";

const url = `${location.origin}/r`;
const key = "0123456789abcdef0123456789abcdef";
const dsn = `http://${key}@${location.host}/r/1`;

// Each starts its library, and gives the function that reports a text.
const LIBRARIES = {
  amplitude() {
    const remoteConfig = { fetchRemoteConfig: false };
    amplitude.init(key, { serverUrl: url, flushIntervalMillis: 50, remoteConfig, enableDiagnostics: false });
    return (text) => amplitude.track("Note saved", { text });
  },
  bugsnag() {
    Bugsnag.start({ apiKey: key, endpoints: { notify: url, sessions: url } });
    return (text) => Bugsnag.notify(new Error(text));
  },
  datadog() {
    datadogRum.init({ applicationId: key, clientToken: key, proxy: url, telemetrySampleRate: 0 });
    return (text) => {
      datadogRum.addAction("Note saved", { text });
      setTimeout(() => datadogRum.stopSession(), 200); // or it would wait for half a minute
    };
  },
  mixpanel() {
    mixpanel.init(key, { api_host: url, api_routes: { track: "a" }, batch_requests: false });
    return (text) => mixpanel.track("Note saved", { text });
  },
  plausible() {
    window.__plausible = true; // or it would ignore a driven browser
    plausible.init({ domain: "desk.test", endpoint: url, captureOnLocalhost: true });
    return () => plausible.track("Note saved", {});
  },
  posthog() {
    const quiet = { disable_external_dependency_loading: true, opt_out_useragent_filter: true };
    posthog.init(key, { api_host: url, request_batching: false, ...quiet });
    return (text) => posthog.capture("Note saved", { text });
  },
  rollbar() {
    const rollbar = new Rollbar({ accessToken: key, endpoint: url });
    return (text) => rollbar.error(new Error(text));
  },
  segment() {
    const integrations = { "Segment.io": { apiKey: key, apiHost: `${location.host}/r`, protocol: "http" } };
    const cdnSettings = { integrations, metrics: { sampleRate: 0 } };
    const analytics = AnalyticsBrowser.load({ writeKey: key, cdnSettings, cdnURL: url });
    return (text) => analytics.track("Note saved", { text });
  },
  sentry() {
    Sentry.init({ dsn, tunnel: url, release: "1" });
    return (text) => Sentry.captureException(new Error(text));
  },
  sentryFeedback() {
    Sentry.init({ dsn, tunnel: url });
    return (message) => Sentry.captureFeedback({ message });
  },
  snowplow() {
    newTracker("t", url, { appId: "desk", postPath: "/a", bufferSize: 1 });
    return (label) => trackStructEvent({ category: "Note", action: "saved", label });
  },
};

window.report = LIBRARIES[location.search.slice(1)]();
