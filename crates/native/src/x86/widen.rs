//! The AVX-512 counterparts of AVX2 instructions. A Boolean stays a whole lane of ones or zeros.

use iced_x86::Code::{self, *};

pub enum Widened {
    /// The same operands, twice as wide.
    Same(Code),
    /// A comparison, whose result arrives in a mask register.
    Mask(Code),
    /// A choice by whole lanes, which is a function of three inputs' bits.
    Blend,
    /// A choice by sign bits.
    BlendBySign,
}

pub fn widen(code: Code) -> Widened {
    Widened::Same(match code {
        VEX_Vpblendvb_ymm_ymm_ymmm256_ymm => return Widened::Blend,
        VEX_Vblendvps_ymm_ymm_ymmm256_ymm => return Widened::BlendBySign,
        VEX_Vpcmpeqd_ymm_ymm_ymmm256 => return Widened::Mask(EVEX_Vpcmpeqd_kr_k1_zmm_zmmm512b32),
        VEX_Vpcmpgtd_ymm_ymm_ymmm256 => return Widened::Mask(EVEX_Vpcmpgtd_kr_k1_zmm_zmmm512b32),
        VEX_Vcmpps_ymm_ymm_ymmm256_imm8 => {
            return Widened::Mask(EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae);
        }
        VEX_Vpand_ymm_ymm_ymmm256 => EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpandn_ymm_ymm_ymmm256 => EVEX_Vpandnd_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpor_ymm_ymm_ymmm256 => EVEX_Vpord_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpxor_ymm_ymm_ymmm256 => EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpaddd_ymm_ymm_ymmm256 => EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpsubd_ymm_ymm_ymmm256 => EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpmulld_ymm_ymm_ymmm256 => EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpminud_ymm_ymm_ymmm256 => EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpmaxud_ymm_ymm_ymmm256 => EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpminsd_ymm_ymm_ymmm256 => EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpmaxsd_ymm_ymm_ymmm256 => EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpsllvd_ymm_ymm_ymmm256 => EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpsrlvd_ymm_ymm_ymmm256 => EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpsravd_ymm_ymm_ymmm256 => EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32,
        VEX_Vpmuldq_ymm_ymm_ymmm256 => EVEX_Vpmuldq_zmm_k1z_zmm_zmmm512b64,
        VEX_Vpmuludq_ymm_ymm_ymmm256 => EVEX_Vpmuludq_zmm_k1z_zmm_zmmm512b64,
        VEX_Vpshufb_ymm_ymm_ymmm256 => EVEX_Vpshufb_zmm_k1z_zmm_zmmm512,
        VEX_Vpmaddubsw_ymm_ymm_ymmm256 => EVEX_Vpmaddubsw_zmm_k1z_zmm_zmmm512,
        VEX_Vpmaddwd_ymm_ymm_ymmm256 => EVEX_Vpmaddwd_zmm_k1z_zmm_zmmm512,
        VEX_Vaddps_ymm_ymm_ymmm256 => EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er,
        VEX_Vsubps_ymm_ymm_ymmm256 => EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er,
        VEX_Vmulps_ymm_ymm_ymmm256 => EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er,
        VEX_Vdivps_ymm_ymm_ymmm256 => EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er,
        VEX_Vfmadd132ps_ymm_ymm_ymmm256 => EVEX_Vfmadd132ps_zmm_k1z_zmm_zmmm512b32_er,
        VEX_Vfmadd213ps_ymm_ymm_ymmm256 => EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er,
        VEX_Vfmadd231ps_ymm_ymm_ymmm256 => EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er,
        VEX_Vminps_ymm_ymm_ymmm256 => EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae,
        VEX_Vmaxps_ymm_ymm_ymmm256 => EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae,
        VEX_Vpslld_ymm_ymm_imm8 => EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8,
        VEX_Vpsrld_ymm_ymm_imm8 => EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8,
        VEX_Vpsrad_ymm_ymm_imm8 => EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8,
        VEX_Vshufps_ymm_ymm_ymmm256_imm8 => EVEX_Vshufps_zmm_k1z_zmm_zmmm512b32_imm8,
        VEX_Vpshufd_ymm_ymmm256_imm8 => EVEX_Vpshufd_zmm_k1z_zmmm512b32_imm8,
        VEX_Vroundps_ymm_ymmm256_imm8 => EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae,
        VEX_Vsqrtps_ymm_ymmm256 => EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er,
        VEX_Vcvtdq2ps_ymm_ymmm256 => EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er,
        VEX_Vcvttps2dq_ymm_ymmm256 => EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae,
        VEX_Vpabsd_ymm_ymmm256 => EVEX_Vpabsd_zmm_k1z_zmmm512b32,
        VEX_Vmovshdup_ymm_ymmm256 => EVEX_Vmovshdup_zmm_k1z_zmmm512,
        VEX_Vmovups_ymm_ymmm256 => EVEX_Vmovups_zmm_k1z_zmmm512,
        // An instruction that only AVX-512 has.
        wide => wide,
    })
}
