from django.urls import path

from webapp.jobs import services, views

urlpatterns = [
    path("studies/<int:study_id>/jobs", views.JobsView.as_view()),
    path("jobs/<int:job_id>", views.JobView.as_view()),
    path("jobs/<int:job_id>/log", views.JobLogView.as_view()),
    *(
        path(f"jobs/<int:job_id>/{control.__name__}", views.JobControlView.as_view(control=control))
        for control in (services.cancel, services.pause, services.resume, services.retry)
    ),
]
