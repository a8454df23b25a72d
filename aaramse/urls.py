from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from aaramse import views
from gateway.routes import completions, events, imports, traces, turns
from ledger import api as log_api
from ledger import export_api, proofs_api
from ledger.erasure import api as erasure_api
from reports import api as reports_api
from supervisors import urls as work

firm_routes = [
    *log_api.firm_routes,
    *proofs_api.firm_routes,
    *export_api.firm_routes,
    *erasure_api.firm_routes,
    *imports.firm_routes,
    *work.firm_routes,
    *reports_api.firm_routes,
]
v1 = [
    *completions.routes,
    *events.routes,
    *traces.routes,
    *turns.routes,
    *reports_api.routes,
    path("firms/<slug:firm>/", include(firm_routes)),
    path("schema", SpectacularJSONAPIView.as_view(authentication_classes=[])),
    re_path("", views.no_such_route),
]

urlpatterns = [
    path("healthz", views.healthz),
    path("v1/", include(v1)),
    path("", include("supervisors.urls")),
]
handler500 = views.server_error
