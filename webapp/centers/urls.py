from django.urls import path

from webapp.centers import account_views, session_views, views

urlpatterns = [
    path("session", session_views.SessionView.as_view()),
    path("session/code", session_views.CodeView.as_view()),
    path("password-reset", session_views.PasswordResetView.as_view()),
    path("account/password", account_views.PasswordView.as_view()),
    path("account/second-factor/remove", account_views.SecondFactorRemovalView.as_view()),
    path("account/provider", account_views.ProviderLinkView.as_view()),
    path("account/tokens", account_views.TokensView.as_view()),
    path("account/tokens/<int:token_id>", account_views.TokenView.as_view()),
    path("people/<int:person_id>/second-factor", views.PersonSecondFactorView.as_view()),
    path("people/<int:person_id>/tokens", views.PersonTokensView.as_view()),
    path("welcome", session_views.WelcomeView.as_view()),
    path("welcome/check", session_views.WelcomeCheckView.as_view()),
    path("centers", views.CentersView.as_view()),
    path("centers/<int:center_id>", views.CenterView.as_view()),
    path("notifications", views.NotificationsView.as_view()),
    path("people", views.PeopleView.as_view()),
    path("people/<int:person_id>", views.PersonView.as_view()),
    path("people/<int:person_id>/link", views.PersonLinkView.as_view()),
]
